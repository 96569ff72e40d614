import type { Cell } from "../game/verbs.js";
import { dwellingOf, spotUnder } from "./bodies.js";
import { cellOf, isShore, type Spot, TILE } from "./ground.js";
import { nearestFood } from "./plants.js";
import type { Body, Sim } from "./state.js";

const PLACES = ["home", "berries", "pond", "square"] as const;

/** Nobody can leave the island of their home, so each of these has a path. */
export function placesOf(sim: Sim, body: Body): Record<string, Cell> {
  const { home, square } = dwellingOf(sim, body);
  const spots = { home, berries: nearestFood(sim, body), pond: nearestShore(sim, body), square };
  return Object.fromEntries(
    PLACES.flatMap((name) => (spots[name] === undefined ? [] : [[name, cellOf(sim.ground, spots[name])]])),
  );
}

function nearestShore(sim: Sim, body: Body): Spot | undefined {
  // A fruitless search of the largest map takes 30 ms.
  if (!sim.ground.tiles.includes(TILE.water)) return undefined;
  return sim.paths.nearest(spotUnder(sim, body), (spot) => isShore(sim.ground, spot));
}
