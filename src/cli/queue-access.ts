import { randomBytes } from "node:crypto";
import type { Closer } from "../base/closer.js";
import { Fault } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { placeFrom } from "../config/environment.js";
import { type Broker, type JobQueue, openBroker, queueName } from "../jobs/queue.js";
import type { ModelWorker } from "../jobs/worker.js";
import { startWorker } from "../jobs/worker.js";
import { modelOptionsOf } from "../library/options.js";
import { openModels } from "../models/source.js";
import type { Store } from "../store/store.js";
import { currentModels, readRun } from "../store/tables/run.js";
import { readWorkers } from "../store/tables/worker.js";
import { mustShareQueue, readWorld } from "../store/tables/world.js";
import type { Common, ModelFlags } from "./flags.js";
import type { Terminal } from "./terminal.js";

/** A command's way to a stored world's queue. */
export interface QueueAccess {
  broker: Broker;
  queue: JobQueue;
  /** Starts a worker on the world's models, unless the flags name others. */
  startWorker(queue: JobQueue, role: "joined" | "private", log: Log): Promise<ModelWorker>;
}

export async function reachQueue(
  store: Store,
  flags: Common & ModelFlags,
  terminal: Terminal,
  closer: Closer,
): Promise<QueueAccess> {
  const broker = closer.adopt(await openBroker(store, placeFrom(flags.data, process.env).redisUrl, terminal.log));
  return {
    broker,
    queue: broker.queue(queueName((await readWorld(store)).key)),
    startWorker: async (queue, role, log) => {
      const world = await currentModels(store.sql);
      const model = flags.model ?? world?.model ?? undefined;
      const embedModel = flags.embedModel ?? world?.embed_model ?? undefined;
      const { settings } = await readRun(store.sql, (await readWorld(store)).run);
      const choice = terminal.choice({ ...flags, model, embedModel });
      const source = closer.adopt(openModels(modelOptionsOf({ ...choice, config: flags.config }, settings)));
      return closer.adopt(await startWorker({ store, broker, queue: queue.name, source, log, role }));
    },
  };
}

/** A queue that has a worker, and a `check` that throws if no worker can answer it any more. */
export interface WorkedQueue {
  queue: JobQueue;
  check(): Promise<void>;
}

/**
 * Uses the world's own workers if it has any, and otherwise starts one for this command. A `private` one has a
 * queue to itself, so that it answers none of the world's requests.
 */
export async function queueWithWorker(
  store: Store,
  flags: Common & ModelFlags,
  terminal: Terminal,
  closer: Closer,
  role: "joined" | "private",
): Promise<WorkedQueue> {
  const { broker, queue, startWorker } = await reachQueue(store, flags, terminal, closer);
  const living = async (): ReturnType<typeof readWorkers> =>
    (await readWorkers(store.sql)).filter(({ alive }) => alive);
  let own: ModelWorker | undefined;
  // Until the worker takes jobs its warnings are dropped, since `check` throws the same message as the command's error.
  const quiet: Log = {
    info: (line) => terminal.log.info(line),
    warn: (line) => void (own?.status.ready && terminal.log.warn(line)),
  };
  const check = async (): Promise<void> => {
    own?.refused.throwIfAborted();
    const statuses = own ? [own.status] : (await living()).map(({ status }) => status);
    const trouble = statuses.every((status) => status.trouble) && statuses[0]?.trouble;
    if (trouble) throw new Fault(trouble);
    // The world's worker has stopped while this command waited.
    if (statuses.length === 0) own = await startWorker(queue, "joined", quiet);
  };
  const wantsItsOwn =
    role === "private" && (flags.engine ?? flags.model ?? flags.embedModel ?? flags.deadline) !== undefined;
  if (!wantsItsOwn && (await living()).length > 0) {
    await mustShareQueue(store);
    return { queue, check };
  }
  // The name is this command's alone, or another command's worker might answer with its own model.
  const worked = role === "private" ? broker.queue(`${queue.name}-${randomBytes(4).toString("hex")}`) : queue;
  if (worked !== queue) closer.defer(() => worked.obliterate({ force: true }));
  own = await startWorker(worked, role, quiet);
  return { queue: worked, check };
}
