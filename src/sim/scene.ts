// The village as a map draws it. Nothing here is read back, so it may round and use trigonometry.

import type { BodyId, Cell } from "../game/verbs.js";
import { dwellingOf, FINE, fullness } from "./bodies.js";
import { cellOf, TILE } from "./ground.js";
import { ACT, ACT_NAMES, type ActName } from "./mailbox.js";
import { foodAt } from "./plants.js";
import type { Body, Sim } from "./state.js";

export interface Terrain {
  width: number;
  height: number;
  /** In the characters of map.txt, with an H on each home that is lived in. */
  rows: string[];
}

export interface Scene {
  tick: number;
  /** Grams in the soil and air. With those of the plants and bodies, the sum never changes. */
  soil: number;
  plants: (Cell & { grams: number; capacity: number })[];
  bodies: Figure[];
}

export interface Figure {
  id: BodyId;
  /** In cells. A whole number is the centre of one. */
  x: number;
  y: number;
  /** Radians from east, turning towards south as y grows. */
  heading: number;
  grams: number;
  /** From 0 to 1. */
  fullness: number;
  hungry: boolean;
  home: Cell;
  /** What it did in the last tick, and to which body. */
  act: ActName;
  whom: BodyId | null;
  /** The rest of its walk, next cell first. */
  path: Cell[];
}

export function terrainOf({ ground, dwellings }: Sim): Terrain {
  const { width, height } = ground;
  const tiles = ground.tiles.map((tile) => (tile === TILE.home ? TILE.ground : tile));
  for (const { home } of dwellings) tiles[home] = TILE.home;
  return {
    width,
    height,
    rows: Array.from({ length: height }, (_, y) => tiles.slice(y * width, (y + 1) * width).join("")),
  };
}

export function sceneOf(sim: Sim): Scene {
  const { ground, state, config } = sim;
  return {
    tick: state.tick,
    soil: state.soil / 1000,
    plants: ground.plants.map((spot) => ({
      ...cellOf(ground, spot),
      grams: foodAt(sim, spot) / 1000,
      capacity: config.plant.capacity,
    })),
    bodies: state.bodies.map((body) => figureOf(sim, body)),
  };
}

function figureOf(sim: Sim, body: Body): Figure {
  return {
    id: body.id,
    x: body.x / FINE,
    y: body.y / FINE,
    heading: Math.round(Math.atan2(body.dy, body.dx) * 1000) / 1000,
    grams: body.mg / 1000,
    fullness: Math.round(fullness(sim, body) * 1000) / 1000,
    hungry: body.hungry,
    home: cellOf(sim.ground, dwellingOf(sim, body).home),
    act: ACT_NAMES[body.act] as ActName,
    whom: body.act === ACT.walk || body.whom === 0 ? null : body.whom,
    path: body.route.map((spot) => cellOf(sim.ground, spot)).reverse(),
  };
}
