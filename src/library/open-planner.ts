import pWaitFor from "p-wait-for";
import { type Closer, closingOnFailure, openCloser } from "../base/closer.js";
import { Misuse } from "../base/errors.js";
import { checked } from "../base/validate.js";
import { whenAborted } from "../base/wait.js";
import { readSettings } from "../config/config.js";
import { placeFrom } from "../config/environment.js";
import type { Game } from "../game/game.js";
import { guard } from "../game/guard.js";
import type { Telling } from "../game/outside.js";
import { checkRules, game as gameShape } from "../game/schemas.js";
import type { World } from "../game/world.js";
import { type JobQueue, openBroker, queueName } from "../jobs/queue.js";
import type { Report } from "../measure/report.js";
import { type Clock, startClock, USUAL_PACE } from "../run/clock.js";
import { type Founding, settleFounding } from "../run/founding.js";
import { type MadeWorld, playHistories, type Slots } from "../run/histories.js";
import type { Planner } from "../run/planner.js";
import { beginRun } from "../run/resume.js";
import { readSnapshot } from "../run/state.js";
import { tell } from "../run/tell.js";
import { takeLease } from "../store/lease.js";
import { reportOn } from "../store/queries/report.js";
import { openStore, type Store } from "../store/store.js";
import { readCastAt } from "../store/tables/cast.js";
import { openRequests } from "../store/tables/pending.js";
import { findWorld, type SavedInHistory } from "../store/tables/world.js";
import { openLog } from "./logger.js";
import type { PlannerOptions } from "./options.js";
import { modelOptionsOf } from "./options.js";
import { openWorkerThread, type WorkerThread } from "./worker-thread.js";

export interface OpenPlanner<Own extends World> extends Omit<Planner, "save">, Slots {
  /** What the game's `world` function returned. A load or a new game replaces it. */
  readonly world: Own;
  /** Paces a game that has no loop of its own. */
  readonly clock: Clock;
  /** What `openPage` reads. It is no part of the stable API. */
  readonly internals: { store: Store; queue: JobQueue; readonly world: World; readonly run: number };
  /** The figures of the history being played, up to now. */
  report(): Promise<Report>;
  /**
   * Plants a memory from outside the game, so that a replay plants it too. It resolves once that is stored, and the next
   * boundary takes it in. Call it between ticks.
   */
  tell(telling: Telling): Promise<Required<Telling>>;
  /** Saves, and waits until the queue has no request left. Call it between ticks. */
  settle(): Promise<void>;
  /**
   * Stops the worker, and returns the final report on the history being played, or on this run alone. Only `close` may follow.
   */
  finish(scope?: "world" | "run"): Promise<Report>;
  /** Saves and stops. If the database is away, it waits for it. */
  close(): Promise<void>;
}

/** Creates a world or resumes it, and starts its store, queue and worker. */
export function openPlanner<Own extends World, Founded = null>(
  game: Game<Own, Founded>,
  options: PlannerOptions = {},
): Promise<OpenPlanner<Own>> {
  const closer = openCloser();
  return closingOnFailure(closer, () => assemble(game, options, closer));
}

async function assemble<Own extends World, Founded>(
  game: Game<Own, Founded>,
  options: PlannerOptions,
  closer: Closer,
): Promise<OpenPlanner<Own>> {
  const { env = process.env, log = openLog(env), pace = USUAL_PACE, lockstep = false } = options;
  if (lockstep && options.pace !== undefined) throw new Misuse("give a pace or lockstep, not both.");
  const { verbs, rules, noun } = checked(gameShape, game, "the game");
  checkRules(rules, verbs, "the game");
  const { profile = "default" } = options;
  const configured = readSettings(options.config, profile, { verbs, rules, noun, wording: game.wording });
  const place = placeFrom(options.data, options.env ?? {});
  const models = options.worker === false ? undefined : modelOptionsOf(options, configured);
  // Started first, so that the models load while the store opens. At full pace none are needed yet.
  let worker = models && pace !== null ? openWorkerThread(models, log) : undefined;
  closer.defer(() => worker?.close());

  const store = closer.adopt(await openStore(place, "run"));
  const lease = await takeLease(store);
  closer.defer(lease.release);
  const stored = await findWorld(store.sql);
  const storedFounding = stored?.founding as Founding | undefined;
  const version = game.replays?.version ?? 0;
  const storedOn = storedFounding?.game === game.game ? (storedFounding.world as Founded) : undefined;
  const wanted = {
    game: game.game,
    rules: version,
    world: game.replays?.foundedOn(storedOn) ?? null,
    script: { law: configured.law, weights: configured.weights },
  };
  const founding = settleFounding(wanted, storedFounding, store.where);
  const { speech = configured.talk.speech, reflection = configured.talk.reflection } = options.talk ?? {};
  const settings = {
    ...configured,
    ...founding.script,
    talk: { ...configured.talk, speech, reflection },
    // Which memories a lag leaves out depends on when the embedder last ran.
    profile: lockstep ? { ...configured.profile, recall_lag: 0 } : configured.profile,
    lockstep,
  };
  const makeWorld = async (saved: SavedInHistory | undefined): Promise<MadeWorld<Own>> => {
    const world = game.world(readSnapshot(saved).world, founding.world as Founded);
    const roster = saved ? await readCastAt(store.sql, saved.tick, saved.history) : [];
    return { world, guarded: guard(world, roster, verbs), edit: game.replays?.editFor?.(world) };
  };
  const made = await makeWorld(stored);

  const broker = closer.adopt(await openBroker(store, place.redisUrl, log));
  const run = {
    rules: version,
    profile,
    settings,
    model: options.model ?? null,
    embed_model: options.embedModel ?? null,
  };
  const resumed = await beginRun(store, { stored, founding, world: made.guarded, edit: made.edit, run });
  const queue = broker.queue(queueName(resumed.key));
  const passedOver = store.embedded && env.DATABASE_URL ? ", and not at DATABASE_URL" : "";
  log.info(`the world is kept in ${store.where}${passedOver}`);

  const failure = new AbortController();
  const failWith = (signal: AbortSignal): unknown => whenAborted(signal).then(() => failure.abort(signal.reason));
  failWith(store.lost);
  const { planner, current, readActs, held, freezeVerdict, stop } = playHistories(
    { ...made, resumed },
    makeWorld,
    { ...settings, pace },
    { store, lease, queue, log, failure },
  );
  closer.defer(stop);
  closer.defer(() => planner.save());

  // Deferred again, so that it stops before the last save.
  closer.defer(() => worker?.close());
  closer.defer(freezeVerdict);
  const employ = (thread: WorkerThread): Promise<void> => {
    failWith(thread.failed);
    return thread.start({ store: store.address, redisUrl: place.redisUrl, queue: queue.name });
  };
  if (worker) await employ(worker);

  const cross = planner.boundary;
  const boundary: Planner["boundary"] = (happened) => {
    const orders = cross(happened);
    if (models && !worker && planner.pace !== null) {
      worker = openWorkerThread(models, log);
      employ(worker).catch((error) => failure.abort(error));
    }
    return orders;
  };
  const report = async (): Promise<Report> => {
    await planner.save();
    return reportOn(store);
  };
  return Object.assign(planner, {
    boundary,
    clock: startClock(planner, failure, held, lockstep),
    internals: {
      store,
      queue,
      get world() {
        return current().guarded;
      },
      get run() {
        return current().resumed.run;
      },
    },
    report,
    tell: async (telling) => {
      // Whoever has only just joined must be in the store before a memory of theirs is.
      await planner.save();
      const told = await tell(store.sql, telling);
      await readActs();
      return told;
    },
    finish: async (scope) => {
      freezeVerdict();
      await worker?.close();
      await planner.save();
      return reportOn(store, scope === "run" ? current().resumed.run : undefined);
    },
    settle: async () => {
      await planner.save();
      const settled = async (): Promise<boolean> =>
        lockstep
          ? !planner.full || failure.signal.aborted
          : planner.status().trouble !== null || (await openRequests(store.sql, 0)).length === 0;
      await pWaitFor(settled);
    },
    close: closer.close,
  } satisfies Partial<OpenPlanner<Own>>);
}
