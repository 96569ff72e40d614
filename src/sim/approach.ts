// How a body gets to a spot or to another body. Plans and the habit both go this way.

import { atArmsLength } from "./acts.js";
import { spotUnder } from "./bodies.js";
import type { Spot } from "./ground.js";
import { ACT, type Intent } from "./mailbox.js";
import type { Body, Sim } from "./state.js";

/** How long a body on habit waits after it was last called. */
const PATIENCE = 10;

/** The next stride towards a spot. Undefined once the body is there or if no path leads there. */
export function towards(sim: Sim, body: Body, goal: Spot): Intent | undefined {
  if (body.route[0] !== goal) body.route = sim.paths.between(spotUnder(sim, body), goal);
  const next = body.route.at(-1);
  return next === undefined ? undefined : { act: ACT.walk, whom: next, mg: 0 };
}

/** The next stride towards another body. Undefined once it is at arm's length. */
export function closeOn(sim: Sim, body: Body, other: Body): Intent | undefined {
  return atArmsLength(sim, body, other) ? undefined : towards(sim, body, spotUnder(sim, other));
}

export function facing(other: Body): Intent {
  return { act: ACT.face, whom: other.id, mg: 0 };
}

/**
 * Makes the other wait. Everybody walks at the same speed, so a body that kept walking could never be caught up with.
 */
export function call(sim: Sim, body: Body, other: Body): void {
  other.caller = { id: body.id, until: sim.state.tick + PATIENCE };
}

/** Closes on the other, then moves what the body owes. Undefined once that is done. */
export function trade(sim: Sim, body: Body, other: Body, act: "hand" | "take"): Intent | undefined {
  if (body.owed <= 0) return undefined;
  call(sim, body, other);
  return closeOn(sim, body, other) ?? { act: ACT[act], whom: other.id, mg: body.owed };
}
