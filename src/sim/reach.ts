// The two checks that only the world can make: reach and freshness.

import { bodiesOf, type Step, type Value, written } from "../game/verbs.js";
import type { View } from "../game/view.js";
import { atArmsLength } from "./acts.js";
import { cellUnder, distance, findBody, nameOf, spotUnder } from "./bodies.js";
import { inLine } from "./eyes.js";
import { apart, joined, obstacle, spotOf } from "./ground.js";
import type { Body, Sim } from "./state.js";
import { VILLAGE_VERBS } from "./verbs.js";

export function reach(sim: Sim, body: Body, { verb, args }: Step): string | undefined {
  if (verb === "go") return reachCell(sim, body, args.where);
  if (verb === "wait") return undefined;

  const other = findBody(sim, args.who);
  if (other === undefined) {
    return args.who === undefined ? "the step names nobody" : `there is no body ${JSON.stringify(args.who)}`;
  }
  return (
    reachByEye(sim, body, other) ?? (verb === "hand" || verb === "take" ? reachByHand(sim, body, other) : undefined)
  );
}

function reachCell(sim: Sim, body: Body, where: Value | undefined): string | undefined {
  if (where === undefined) return "the step names no cell";
  if (typeof where !== "object") return `there is no place ${JSON.stringify(where)}`;
  const blocked = obstacle(sim.ground, where);
  if (blocked) return `cell ${written(where)} is ${blocked}`;
  if (joined(sim.ground, spotUnder(sim, body), spotOf(sim.ground, where))) return undefined;
  return `no path leads from ${written(cellUnder(body))} to ${written(where)}`;
}

/** A body can turn, so the way that it faces does not count. */
function reachByEye(sim: Sim, body: Body, other: Body): string | undefined {
  const { range } = sim.config.eyes;
  if (distance(body, other) > range) return `${howFar(sim, body, other)}, and eyes see ${range}`;
  return inLine(sim.ground, body, other) ? undefined : `rock hides ${nameOf(sim, other.id)}`;
}

export function reachByHand(sim: Sim, body: Body, other: Body): string | undefined {
  const limit = sim.config.distances.reach;
  if (distance(body, other) > limit) return `${howFar(sim, body, other)}, and a hand or take reaches ${limit}`;
  if (atArmsLength(sim, body, other) || joined(sim.ground, spotUnder(sim, body), spotUnder(sim, other)))
    return undefined;
  return `no path leads to ${nameOf(sim, other.id)}`;
}

function howFar(sim: Sim, body: Body, other: Body): string {
  return `it is ${distance(body, other).toFixed(1)} cells to ${nameOf(sim, other.id)}`;
}

export function freshness(sim: Sim, body: Body, step: Step, asked: View): string | undefined {
  if (body.hungry) return "the villager is hungry now";
  const { drift } = sim.config.distances;
  for (const id of bodiesOf(VILLAGE_VERBS, step)) {
    const shown = asked.sees.find((seen) => seen.id === id)?.at;
    const other = findBody(sim, id);
    if (shown === undefined || other === undefined) continue;
    const cells = Math.round(apart(shown, cellUnder(other)) * 10) / 10;
    if (cells > drift) {
      return `the prompt showed ${nameOf(sim, id)} on ${written(shown)}, ${cells.toFixed(1)} cells from where they are now, and the limit is ${drift}`;
    }
  }
  return undefined;
}
