import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { World } from "../game/world.js";
import type { PlanState } from "../schedule/plans.js";

/** All that replays. */
export interface State {
  stage: PlanState;
  world?: unknown;
}

/** The state as text with sorted keys, and its hash. */
export function snapshotOf(stage: PlanState, world: World): { state: string; state_sha256: string } {
  const state = stringify({ stage, world: world.snapshot?.() } satisfies State) as string;
  return { state, state_sha256: hash("sha256", state) };
}
