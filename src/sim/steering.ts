import type { Value } from "../game/verbs.js";
import type { Order } from "../game/world.js";
import { call, facing, towards, trade } from "./approach.js";
import { findBody, milligrams, spotUnder } from "./bodies.js";
import { obstacle, spotOf } from "./ground.js";
import { ACT, type Intent, REST } from "./mailbox.js";
import type { Body, Sim } from "./state.js";

/** How long a body stays put after its last order, so that it is still there if another plan follows. */
const AFTERTHOUGHT = 20;

/** Schedules a step into this tick's intent. A step that is done, or that cannot be done, rests. */
export function steer(sim: Sim, body: Body, order: Order): Intent {
  body.errand = { kind: "visit", to: body.route.at(-1) ?? spotUnder(sim, body), until: sim.state.tick + AFTERTHOUGHT };
  return intentOf(sim, body, order) ?? REST;
}

function intentOf(sim: Sim, body: Body, { step, elapsed }: Order): Intent | undefined {
  if (step.verb === "go") return go(sim, body, step.args.where);

  const other = findBody(sim, step.args.who);
  if (other === undefined || other === body) return undefined;
  switch (step.verb) {
    case "watch":
      return facing(other);
    case "say":
      call(sim, body, other);
      return elapsed === 0 ? { act: ACT.say, whom: other.id, mg: 0 } : facing(other);
    case "hand":
    case "take":
      if (elapsed === 0) body.owed = asked(sim, step.args.grams);
      return trade(sim, body, other, step.verb);
    default:
      return undefined;
  }
}

function go(sim: Sim, body: Body, where: Value | undefined): Intent | undefined {
  if (typeof where !== "object" || obstacle(sim.ground, where)) return undefined;
  return towards(sim, body, spotOf(sim.ground, where));
}

/** The amount that a step asks for, in milligrams, held between 0 and a body's capacity. */
function asked(sim: Sim, grams: Value | undefined): number {
  return typeof grams === "number" && grams > 0 ? milligrams(Math.min(grams, sim.config.body.capacity)) : 0;
}
