import { readFileSync } from "node:fs";
import type { BodyId, Step } from "../../src/game/verbs.js";
import type { Happened, NewMemory } from "../../src/game/world.js";
import type { VillageConfig } from "../../src/sim/config.js";
import type { Body, VillageState } from "../../src/sim/state.js";
import { type Figure, openVillage, type Village } from "../../src/sim/village.js";

export const [HALLA, ANDER, MOSE] = [1, 2, 3];
export const WAIT: Step = { verb: "wait", args: {} };

export function shippedFile(file: string): object {
  return JSON.parse(readFileSync(new URL(`../../configs/${file}.json`, import.meta.url), "utf8"));
}

export const SHIPPED = {
  ...shippedFile("village"),
  ...shippedFile("cast"),
  importance: shippedFile("importance"),
  villagers: 24,
  map: null,
} as VillageConfig;

/** One villager on each H of a drawn map, half full, facing east and burning nothing unless told otherwise. */
export function staged(map: string, bodies: Partial<Body>[] = [], settings: Partial<VillageConfig> = {}): Village {
  const villagers = map.split("H").length - 1;
  const config = { ...SHIPPED, map, villagers, body: { ...SHIPPED.body, burn: 0 }, ...settings };
  const state = openVillage(config).snapshot() as VillageState;
  state.bodies = state.bodies.map((body, index) => {
    const centred = { x: Math.round(body.x / 100) * 100, y: Math.round(body.y / 100) * 100 };
    return { ...body, ...centred, dx: 1, dy: 0, mg: 100_000, ...bodies[index] };
  });
  return openVillage(config, { ...state, soil: 1_000_000 });
}

/** Keeps each villager on its step for some ticks. Those with none wait. */
export function play(village: Village, ticks: number, steps: Record<BodyId, Step> = {}): Happened[] {
  return Array.from({ length: ticks }, (_, elapsed) =>
    village.tick(village.cast().map(({ id }) => ({ character: id, step: steps[id] ?? WAIT, elapsed }))),
  );
}

export function onHabit(village: Village, ticks: number): Happened[] {
  return Array.from({ length: ticks }, () => village.tick([]));
}

export function memoriesOf(ticks: Happened[], matching = /./): NewMemory[] {
  return ticks.flatMap((tick) => tick.memories ?? []).filter((memory) => matching.test(memory.text));
}

export function figure(village: Village, id: BodyId): Figure {
  return village.scene().bodies[id - 1] as Figure;
}

export function go(x: number, y: number): Step {
  return { verb: "go", args: { where: { x, y } } };
}

export function to(verb: string, who: BodyId | string, grams?: number): Step {
  return { verb, args: grams === undefined ? { who } : { who, grams } };
}
