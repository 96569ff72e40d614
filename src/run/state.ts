import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { Stage } from "../dispatch/stage.js";
import type { World } from "../law/world.js";

/** All that replays. */
export interface State {
  stage: Stage;
  world?: unknown;
}

/** The state as text with sorted keys, and its hash. */
export function sealState(stage: Stage, world: World): { state: string; state_sha256: string } {
  const state = stringify({ stage, world: world.snapshot?.() } satisfies State) as string;
  return { state, state_sha256: hash("sha256", state) };
}
