import type { Cell } from "../game/verbs.js";
import type { View } from "../game/view.js";
import { cellUnder, distance, fullness, spotUnder } from "./bodies.js";
import { inSight } from "./eyes.js";
import { apart, joined } from "./ground.js";
import { ACT } from "./mailbox.js";
import { placesOf } from "./places.js";
import { reachByHand } from "./reach.js";
import type { Body, Sim } from "./state.js";

// Fullness, as words. THIN is below the fullness at which hunger ends, or a villager who had just fed would still be
// called thin.
const THIN = 0.33;
const PLUMP = 0.8;

/** A villager is at a place from this many cells. */
const AT_PLACE = 1.5;

export function viewOf(sim: Sim, body: Body): View {
  const at = cellUnder(body);
  const others = inSight(sim, body);
  const places = placesOf(sim, body);
  const here = Object.keys(places).filter((name) => apart(at, places[name] as Cell) <= AT_PLACE);
  const near = others.filter((other) => reachByHand(sim, body, other) === undefined);
  // Somebody who is walking will not be where they are by the time that anybody gets there.
  const farther = others.filter(
    (other) =>
      !near.includes(other) &&
      other.act !== ACT.walk &&
      joined(sim.ground, spotUnder(sim, body), spotUnder(sim, other)),
  );
  const ids = near.map(({ id }) => id);
  return {
    at,
    sees: others.map((other) => ({
      id: other.id,
      at: cellUnder(other),
      distance: distance(body, other),
      note: other.hungry ? "starving" : graded(sim, other, "thin", undefined, "plump"),
    })),
    facts: { belly: body.hungry ? "empty" : graded(sim, body, "empty", "half full", "full") },
    places,
    reach: {
      go: { where: Object.keys(places).filter((name) => !here.includes(name)) },
      hand: { who: ids },
      take: { who: [...ids] },
    },
    routes: farther.map((other) => ({ to: other.id, via: [cellUnder(other)] })),
  };
}

function graded<Word>(sim: Sim, body: Body, low: Word, middling: Word, high: Word): Word {
  if (fullness(sim, body) < THIN) return low;
  return fullness(sim, body) < PLUMP ? middling : high;
}
