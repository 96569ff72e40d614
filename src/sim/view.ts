import type { Cell } from "../law/verbs.js";
import type { View } from "../law/view.js";
import { cellUnder, distance, dwellingOf, fullness, spotUnder } from "./bodies.js";
import { inSight } from "./eyes.js";
import { cellOf, isShore, type Spot, TILE } from "./ground.js";
import { nearestFood } from "./plants.js";
import { reachByHand } from "./reach.js";
import type { Body, Sim } from "./state.js";

// Fullness, as words. Thin lies below the mark where hunger ends, or a cast that is always on plan would always be low.
const THIN = 0.33;
const PLUMP = 0.8;

export function viewOf(sim: Sim, body: Body): View {
  const others = inSight(sim, body);
  const near = others.filter((other) => reachByHand(sim, body, other) === undefined).map((other) => other.id);
  return {
    at: cellUnder(body),
    sees: others.map((other) => ({
      id: other.id,
      at: cellUnder(other),
      distance: distance(body, other),
      note: other.hungry ? "starving" : graded(sim, other, "thin", "fed", "plump"),
    })),
    facts: { food: body.hungry ? "low" : graded(sim, body, "low", "enough", "plenty") },
    places: placesOf(sim, body),
    reach: { hand: { who: near }, take: { who: [...near] } },
  };
}

function graded(sim: Sim, body: Body, low: string, middling: string, high: string): string {
  if (fullness(sim, body) < THIN) return low;
  return fullness(sim, body) < PLUMP ? middling : high;
}

/** Nobody can leave the island of their home, so each of these has a path. */
function placesOf(sim: Sim, body: Body): Record<string, Cell> {
  const { home, square } = dwellingOf(sim, body);
  const spots = Object.entries({ home, food: nearestFood(sim, body), pond: nearestShore(sim, body), square });
  return Object.fromEntries(
    spots.flatMap(([name, spot]) => (spot === undefined ? [] : [[name, cellOf(sim.ground, spot)]])),
  );
}

function nearestShore(sim: Sim, body: Body): Spot | undefined {
  // A fruitless search of the largest map takes 30 ms.
  if (!sim.ground.tiles.includes(TILE.water)) return undefined;
  return sim.paths.nearest(spotUnder(sim, body), (spot) => isShore(sim.ground, spot));
}
