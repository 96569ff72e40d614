import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { World } from "../game/world.js";
import type { PlannerState } from "../schedule/boundary.js";
import { emptyPlannerState } from "../schedule/boundary.js";
import type { ActivePlan, PlanState } from "../schedule/plans.js";
import type { SavedState } from "../store/tables/world.js";

/** All that replays, as it is stored. Its keys are hashed, so they keep the names that they were first saved under. */
interface Snapshot {
  stage: Omit<PlanState, "active"> & { cursors: ActivePlan[] };
  world?: unknown;
}

/** The state as JSON with sorted keys, and the hash of that text. */
export function snapshotOf({ active, ...counts }: PlanState, world: World): { state: string; state_sha256: string } {
  const snapshot: Snapshot = { stage: { ...counts, cursors: active }, world: world.snapshot?.() };
  const state = stringify(snapshot) as string;
  return { state, state_sha256: hash("sha256", state) };
}

/** The planner's state and the game's in a save or a slot, or those of a new world. */
export function readSnapshot(stored: SavedState | undefined): { planner: PlannerState; world: unknown } {
  if (!stored) return { planner: emptyPlannerState(), world: undefined };
  const {
    stage: { cursors, ...counts },
    world,
  }: Snapshot = JSON.parse(stored.state);
  return { planner: { plans: { ...counts, active: cursors }, scheduler: stored.scheduler, cast: [] }, world };
}
