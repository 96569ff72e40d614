import type { View } from "../game/view.js";
import { cellUnder, distance, fullness } from "./bodies.js";
import { inSight } from "./eyes.js";
import { placesOf } from "./places.js";
import { reachByHand } from "./reach.js";
import type { Body, Sim } from "./state.js";

// Fullness, as words. THIN is below the fullness at which hunger ends, or a villager who had just fed would still be
// called thin.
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
