import { RELEASE } from "../base/package.js";
import type { Edit } from "../game/outside.js";
import type { Character } from "../game/view.js";
import type { World } from "../game/world.js";
import type { LatestAssessment } from "../measure/assessment.js";
import type { History } from "../measure/history.js";
import type { PlannerState } from "../schedule/boundary.js";
import { forgetRequests } from "../schedule/scheduler.js";
import { lastAssessment } from "../store/queries/report.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { readWaitingActs, submitAct, type WaitingAct } from "../store/tables/act.js";
import { readCast, saveCast } from "../store/tables/cast.js";
import { addHistory, playingHistory, publicHistory, readHistory } from "../store/tables/history.js";
import { dropPending } from "../store/tables/pending.js";
import type { NewRun } from "../store/tables/run.js";
import { addRun, pinModels, readRun } from "../store/tables/run.js";
import type { StoredSlot } from "../store/tables/slot.js";
import type { WorkerRow } from "../store/tables/worker.js";
import type { WorldRow } from "../store/tables/world.js";
import { claimWorld, diskBytes, readWorld, writeWorld } from "../store/tables/world.js";
import type { Founding } from "./founding.js";
import { readSnapshot, snapshotOf } from "./state.js";

/** Where a run starts from. */
export interface Resumed {
  run: number;
  history: History;
  /** Tells this world's queue from another's. */
  key: string;
  /** How many saves the world has had. */
  saves: number;
  state: PlannerState;
  /** Everybody who has joined in this history's past. */
  roster: Character[];
  /** What was done to the world while it was stopped. The first boundary takes it in. */
  acts: WaitingAct[];
  /** The assessment that the last run ended with. */
  earlier: LatestAssessment | undefined;
  /** Those that the last run knew of, if it was in this process. */
  workers?: readonly WorkerRow[];
}

/** What a run begins with. `stored` is the world as the last run left it. */
interface Opening {
  stored: WorldRow | undefined;
  founding: Founding;
  world: World;
  edit: Edit | undefined;
  state: PlannerState;
  run: Omit<NewRun, "from_tick" | "release" | "disk_bytes">;
}

/** Creates the world or takes it over, in one transaction, so that a crash leaves a whole world or none. */
export async function beginRun(store: Store, opening: Omit<Opening, "state">): Promise<Resumed> {
  const { stored } = opening;
  const state = readSnapshot(stored).planner;
  const earlier = stored && (await lastAssessment(store, stored.run));
  return { ...(await store.transaction((sql) => takeOver(sql, store, { ...opening, state }))), earlier };
}

/** The same for a new history, which goes on from a slot or from nothing, under the last run's settings and models. */
export async function beginHistory(
  store: Store,
  slot: StoredSlot | undefined,
  made: Pick<Opening, "world" | "edit">,
): Promise<Resumed> {
  const stored = await readWorld(store);
  const [run, earlier] = [await readRun(store.sql, stored.run), await lastAssessment(store, stored.run)];
  const state = readSnapshot(slot).planner;
  forgetRequests(state.scheduler, stored.scheduler.requests);
  return store.transaction(async (sql) => {
    await addHistory(sql, slot, state.plans.memories);
    for (const act of slot?.acts ?? []) await submitAct(sql, act);
    const resumed = await takeOver(sql, store, { stored, founding: stored.founding as Founding, ...made, state, run });
    await pinModels(sql, run, true);
    // Last, since a worker locks a character before its request, and the other order would deadlock with it.
    await dropPending(sql);
    return { ...resumed, earlier };
  });
}

async function takeOver(sql: Sql, { queue }: Store, opening: Opening): Promise<Omit<Resumed, "earlier">> {
  const { stored, founding, world, edit } = opening;
  const state = { ...opening.state, cast: world.cast() };
  const { plans, scheduler, cast } = state;
  const { tick } = plans;
  const { lockstep } = opening.run.settings;
  // A run embeds first, so that every memory has a vector even if the embedding model has changed. In lockstep a stop
  // must change nothing, and each request embeds what it needs.
  if (!lockstep) scheduler.wave.at = undefined;
  const saves = (stored?.saves ?? 0) + 1;
  const run = await addRun(sql, {
    ...opening.run,
    from_tick: tick,
    scheduler: lockstep ? scheduler : null,
    release: RELEASE,
    disk_bytes: await diskBytes(sql),
  });
  const key = await claimWorld(sql, { founding, queue }, run, saves - 1);
  await saveCast(sql, cast, tick);
  await writeWorld(sql, { run, saves, tick, scheduler, castChanged: true, ...snapshotOf(plans, world) });
  const history = publicHistory(await readHistory(sql, await playingHistory(sql)));
  const edits: WaitingAct[] = edit ? [{ act: { kind: "edit", ...edit } }] : [];
  const acts = [...edits, ...(await readWaitingActs(sql))];
  return { key, run, history, saves, state, acts, roster: await readCast(sql) };
}
