import { RELEASE } from "../base/package.js";
import type { World } from "../game/world.js";
import { emptyPlanState } from "../schedule/plans.js";
import { emptyScheduler, type SchedulerState } from "../schedule/scheduler.js";
import type { Store } from "../store/store.js";
import { saveCast } from "../store/tables/cast.js";
import { addRun, type NewRun } from "../store/tables/run.js";
import { claimWorld, diskBytes, type WorldRow, writeWorld } from "../store/tables/world.js";
import type { Founding } from "./founding.js";
import type { Resumed } from "./planner.js";
import { type State, snapshotOf } from "./state.js";

export function stateOf(stored: WorldRow | undefined): State {
  return stored ? JSON.parse(stored.state) : { stage: emptyPlanState() };
}

/** Founds the world or takes it over, in one transaction, so that a kill leaves a whole world or none. */
export async function beginRun(
  store: Store,
  stored: WorldRow | undefined,
  founding: Founding,
  world: World,
  settings: Omit<NewRun, "from_tick" | "release" | "disk_bytes">,
): Promise<Resumed & { key: string }> {
  const { stage } = stateOf(stored);
  const before = (stored?.asking as SchedulerState | undefined) ?? emptyScheduler();
  // A run begins with a wave, which is the backfill if the embedder is new.
  const agenda = { ...before, wave: { open: before.wave.open } };
  const saves = stored?.saves ?? 0;
  return store.transaction(async (sql) => {
    const run = await addRun(sql, {
      ...settings,
      from_tick: stage.tick,
      release: RELEASE,
      disk_bytes: await diskBytes(sql),
    });
    const key = await claimWorld(sql, { founding, queue: store.queue }, run, saves);
    await saveCast(sql, world.cast());
    await writeWorld(sql, {
      run,
      saves: saves + 1,
      tick: stage.tick,
      asking: agenda,
      castChanged: true,
      ...snapshotOf(stage, world),
    });
    return { key, run, saves: saves + 1, stage, agenda };
  });
}
