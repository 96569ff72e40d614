import { type Closer, closingOnFailure, openCloser } from "../base/closer.js";
import { checked } from "../base/validate.js";
import { nap, whenAborted } from "../base/wait.js";
import { readConduct } from "../config/config.js";
import { placeFrom } from "../config/environment.js";
import type { Game } from "../game/game.js";
import { guard } from "../game/guard.js";
import { checkRules, game as gameShape } from "../game/schemas.js";
import type { World } from "../game/world.js";
import { type JobQueue, openBroker, queueName } from "../jobs/queue.js";
import type { Report } from "../measure/report.js";
import { type Clock, startClock, USUAL_PACE } from "../run/clock.js";
import { type Founding, settleFounding } from "../run/founding.js";
import { type Planner, startPlanner } from "../run/planner.js";
import { beginRun, stateOf } from "../run/resume.js";
import { takeLease } from "../store/lease.js";
import { reportOn } from "../store/queries/report.js";
import { openStore, type Store } from "../store/store.js";
import { readCast } from "../store/tables/cast.js";
import { openRequests } from "../store/tables/pending.js";
import { findWorld } from "../store/tables/world.js";
import { openLog } from "./logger.js";
import type { PlannerOptions } from "./options.js";
import { ownWorker } from "./own-worker.js";

/** A warm model server is ready well within this. A slower one is not waited for. */
const WARM_UP_MS = 500;

export interface OpenPlanner<Own extends World> extends Planner {
  readonly world: Own;
  /** Paces a game that has no loop of its own. */
  readonly clock: Clock;
  /** What `openPage` reads. It is no part of the stable API. */
  readonly internals: { store: Store; queue: JobQueue; world: World; run: number };
  /** The figures of the whole world, up to now. */
  report(): Promise<Report>;
  /** Saves, and waits until the queue has no request left. Call it between ticks. */
  settle(): Promise<void>;
  /** Stops the worker, and gives the figures that the world, or this run alone, ends on. Only `close` may follow. */
  finish(scope?: "world" | "run"): Promise<Report>;
  /** Saves and stops. If the database is away, it waits for it. */
  close(): Promise<void>;
}

/** Founds a world or resumes it, with its store, queue and worker. */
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
  const { env = process.env, log = openLog(env), pace = USUAL_PACE } = options;
  const { verbs, rules } = checked(gameShape, game, "the game");
  checkRules(rules, verbs, "the game");
  const conduct = readConduct(options.config, options.profile ?? "default", verbs, rules);
  const place = placeFrom(options.data, env);
  const choice = { ...options, newEngine: conduct.thinking.profile.new_engine };
  const models = options.worker === false ? undefined : closer.adopt(ownWorker(choice, options));
  const warm = models?.warmUp();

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
    script: conduct.script,
  };
  const founding = settleFounding(wanted, storedFounding, store.where);
  const { script } = founding;
  const world = game.world(stateOf(stored).world, founding.world as Founded);
  const guarded = guard(world, await readCast(store.sql), verbs);

  const broker = closer.adopt(await openBroker(store, place.redisUrl, log));
  const resumed = await beginRun(store, stored, founding, guarded, {
    rules: version,
    profile: conduct.profile,
    thinking: { ...conduct.thinking, law: script.law },
    model: options.model ?? null,
    embed_model: options.embedModel ?? null,
  });
  const queue = broker.queue(queueName(resumed.key));

  const failure = new AbortController();
  const failWith = (signal: AbortSignal): unknown => whenAborted(signal).then(() => failure.abort(signal.reason));
  failWith(store.lost);
  const { speech = conduct.policy.talk.speech, reflection = conduct.policy.talk.reflection } = options.talk ?? {};
  const policy = { ...conduct.policy, law: script.law, talk: { ...conduct.policy.talk, speech, reflection } };
  const { planner, stop } = startPlanner(
    guarded,
    resumed,
    { ...conduct, script, policy, pace },
    { store, lease, queue, log, failure },
  );
  closer.defer(stop);
  closer.defer(planner.save);

  if (models) {
    failWith((await models.start({ store, broker, queue: queue.name, log, role: "own" })).refused);
    closer.defer(models.close);
    await warm?.(WARM_UP_MS);
  }

  const cross = planner.boundary;
  const report = async (): Promise<Report> => {
    await planner.save();
    return reportOn(store);
  };
  return Object.assign(planner, {
    world,
    boundary: (happened = {}) => cross(guarded.admit(happened)),
    clock: startClock(planner, failure),
    internals: { store, queue, world: guarded, run: resumed.run },
    report,
    finish: async (scope) => {
      await models?.close();
      await planner.save();
      return reportOn(store, scope === "run" ? resumed.run : undefined);
    },
    settle: async () => {
      await planner.save();
      while (!planner.status().trouble && (await openRequests(store.sql, 0)).length > 0) await nap(20);
    },
    close: closer.close,
  } satisfies Partial<OpenPlanner<Own>>);
}
