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
/** About how long a plan takes to come, and its first walk to end. */
const TICKS_TO_GET_THERE = 55;

export function viewOf(sim: Sim, body: Body): View {
  const at = cellUnder(body);
  const others = inSight(sim, body);
  const places = placesOf(sim, body);
  const here = Object.keys(places).filter((name) => apart(at, places[name] as Cell) <= AT_PLACE);
  // A plan takes a while to come, so somebody who is walking is offered only from half of the distance that an act allows.
  const staysWithin = (cells: number): Body[] =>
    others.filter((other) => other.act !== ACT.walk || distance(body, other) <= cells / 2);
  const near = staysWithin(sim.config.distances.reach).filter((other) => reachByHand(sim, body, other) === undefined);
  const inView = staysWithin(sim.config.eyes.range).map(({ id }) => id);
  // Somebody who is walking, or about to move on, will not be where they are by the time that anybody gets there.
  const farther = others.filter(
    (other) =>
      !near.includes(other) &&
      other.act !== ACT.walk &&
      (other.errand?.until ?? Infinity) > sim.state.tick + TICKS_TO_GET_THERE &&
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
      watch: { who: inView },
      say: { who: [...inView] },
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
