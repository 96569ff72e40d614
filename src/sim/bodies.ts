import type { BodyId, Cell, Value } from "../game/verbs.js";
import type { VillageConfig } from "./config.js";
import { apart, cellOf, type Ground, type Spot, spotOf } from "./ground.js";
import type { Dwelling } from "./homes.js";
import { ACT } from "./mailbox.js";
import { between, type Rng } from "./random.js";
import type { Body, Sim } from "./state.js";

/** Positions are whole hundredths of a cell. */
export const FINE = 100;

export function milligrams(grams: number): number {
  return Math.round(grams * 1000);
}

export function newBody(config: VillageConfig, ground: Ground, dice: Rng, id: BodyId, home: Spot): Body {
  const capacity = milligrams(config.body.capacity);
  return {
    id,
    ...stance(id, cellOf(ground, home)),
    dx: between(dice, -1, 1),
    dy: 1,
    mg: between(dice, Math.ceil(capacity * config.habit.fedAt), capacity),
    hungry: false,
    act: ACT.rest,
    whom: 0,
    effort: 0,
    owed: 0,
    route: [],
    errand: null,
    caller: null,
    runs: [],
    seen: {},
    known: 0,
  };
}

/** Where in a cell this body stands. Each has a place of its own, so two in one cell can be told apart. */
export function stance(id: BodyId, cell: Cell): Cell {
  return { x: cell.x * FINE + ((id * 37) % 61) - 30, y: cell.y * FINE + ((id * 23) % 59) - 29 };
}

export function findBody(sim: Sim, id: Value | undefined): Body | undefined {
  return typeof id === "number" ? sim.state.bodies[id - 1] : undefined;
}

export function nameOf(sim: Sim, id: BodyId): string {
  return sim.cast[id - 1]?.name ?? `body ${id}`;
}

export function dwellingOf(sim: Sim, body: Body): Dwelling {
  return sim.dwellings[body.id - 1] as Dwelling;
}

export function cellUnder(body: Body): Cell {
  return { x: Math.floor(body.x / FINE + 0.5), y: Math.floor(body.y / FINE + 0.5) };
}

export function spotUnder(sim: Sim, body: Body): Spot {
  return spotOf(sim.ground, cellUnder(body));
}

/** In cells, to one decimal. Rules judge the same figure that views and refusals print. */
export function distance(a: Body, b: Body): number {
  return Math.round((apart(a, b) * 10) / FINE) / 10;
}

export function fullness(sim: Sim, body: Body): number {
  return body.mg / milligrams(sim.config.body.capacity);
}

/** The milligrams that it has room for. */
export function roomIn(sim: Sim, body: Body): number {
  return milligrams(sim.config.body.capacity) - body.mg;
}

export function face(body: Body, point: Cell): void {
  if (point.x === body.x && point.y === body.y) return;
  body.dx = point.x - body.x;
  body.dy = point.y - body.y;
}

/** Burns one tick's food. Hunger begins at one mark and ends at a higher one, so that it cannot flicker. */
export function burn(sim: Sim, body: Body): void {
  const burnt = Math.min(body.mg, milligrams(sim.config.body.burn));
  body.mg -= burnt;
  sim.state.soil += burnt;
  const { feedBelow, fedAt } = sim.config.habit;
  body.hungry = fullness(sim, body) < (body.hungry ? fedAt : feedBelow);
}
