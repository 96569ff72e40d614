import { RELEASE } from "../base/package.js";
import type { Character } from "../game/view.js";
import type { World } from "../game/world.js";
import type { LatestAssessment } from "../measure/assessment.js";
import type { PlannerState } from "../schedule/boundary.js";
import { lastAssessment } from "../store/queries/report.js";
import type { Store } from "../store/store.js";
import { readCast, saveCast } from "../store/tables/cast.js";
import type { NewRun } from "../store/tables/run.js";
import { addRun } from "../store/tables/run.js";
import type { WorldRow } from "../store/tables/world.js";
import { claimWorld, diskBytes, writeWorld } from "../store/tables/world.js";
import type { Founding } from "./founding.js";
import { readSnapshot, snapshotOf } from "./state.js";

/** Where a run starts from. */
export interface Resumed {
  run: number;
  /** Tells this world's queue from another's. */
  key: string;
  /** How many saves the world has had. */
  saves: number;
  state: PlannerState;
  /** Everybody who has ever been in the world. */
  roster: Character[];
  /** The assessment that the last run ended with. */
  earlier: LatestAssessment | undefined;
}

/** Creates the world or takes it over, in one transaction, so that a crash leaves a whole world or none. */
export async function beginRun(
  store: Store,
  stored: WorldRow | undefined,
  founding: Founding,
  world: World,
  newRun: Omit<NewRun, "from_tick" | "release" | "disk_bytes">,
): Promise<Resumed> {
  const state = { ...readSnapshot(stored).planner, cast: world.cast() };
  const { plans, scheduler, cast } = state;
  const { tick } = plans;
  // A run embeds first, so that every memory has a vector even if the embedding model has changed.
  scheduler.wave.at = undefined;
  const saves = (stored?.saves ?? 0) + 1;
  const earlier = stored && (await lastAssessment(store, stored.run));
  return store.transaction(async (sql) => {
    const run = await addRun(sql, { ...newRun, from_tick: tick, release: RELEASE, disk_bytes: await diskBytes(sql) });
    const key = await claimWorld(sql, { founding, queue: store.queue }, run, saves - 1);
    await saveCast(
      sql,
      cast.map((character) => ({ ...character, joined: tick })),
    );
    await writeWorld(sql, { run, saves, tick, scheduler, castChanged: true, ...snapshotOf(plans, world) });
    return { key, run, saves, state, earlier, roster: await readCast(sql) };
  });
}
