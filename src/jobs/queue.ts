import {
  createPostgresBackend,
  type Job,
  type JobsOptions,
  type Processor,
  Queue,
  runMigrations,
  Worker,
} from "bullmq";
import { Redis } from "ioredis";
import { Fault, messageOf } from "../base/errors.js";
import { type Log, troubleLog } from "../base/log.js";
import { within } from "../base/wait.js";
import { definitionOf, kindOf, type Request } from "../law/request.js";
import { isOutage } from "../store/sql.js";
import type { Store } from "../store/store.js";

/**
 * A job names its request, or carries a `Look`. That is JSON text, because the Postgres back end refuses NUL in job
 * data.
 */
export type JobData = { request: number } | { look: string };

export type JobQueue = Queue<JobData, string>;
export type QueuedJob = Job<JobData, string>;
export type JobWorker = Worker<JobData, string>;

export const ATTEMPTS = 3;
/** A job that a person sends again gets all its attempts again. */
export const AFRESH = { resetAttemptsMade: true };

const JOB_OPTIONS: JobsOptions = {
  attempts: ATTEMPTS,
  backoff: { type: "custom" },
  // Under PGlite, keeping more than about this many slows every job.
  removeOnComplete: { count: 100 },
  removeOnFail: { count: 200 },
};

/** With these, a killed worker's job runs again in about 6 s, however many kills it has seen. */
const LOCKS = { lockDuration: 5000, stalledInterval: 1000, maxStalledCount: 1000 };

/** BullMQ on Redis, or on the store's own Postgres. */
export interface Broker {
  queue(name: string): JobQueue;
  /** It takes no job until it is `run`. Listen for its errors. */
  worker(
    name: string,
    process: Processor<JobData, string>,
    backoffMs: (attempts: number, error?: Error) => number,
  ): JobWorker;
  redis?: Redis;
  close(): Promise<void>;
}

export function queueName(worldKey: string): string {
  return `firstlight-${worldKey}`;
}

export async function openBroker(store: Store, redisUrl: string | undefined, log: Log): Promise<Broker> {
  const redis = redisUrl ? await connectRedis(redisUrl, log) : undefined;
  if (!redis) await migrateQueue(store);
  // The two back ends share one interface, which BullMQ's types do not say.
  const connection = (redis ?? sharedPool(store.pool)) as Redis;
  const backend = (redis ? undefined : createPostgresBackend) as undefined;
  // BullMQ reconnects by itself, and the call that met the error throws it too.
  const ignore = (): void => {};
  const queues = new Map<string, JobQueue>();
  return {
    redis,
    queue: (name) => {
      const queue =
        queues.get(name) ??
        new Queue<JobData, string>(name, { connection, defaultJobOptions: JOB_OPTIONS }, backend).on("error", ignore);
      queues.set(name, queue);
      return queue;
    },
    worker: (name, process, backoffMs) => {
      const settings = {
        backoffStrategy: (attempts: number, _type?: string, error?: Error): number => backoffMs(attempts, error),
      };
      const options = { connection, concurrency: 1, autorun: false, settings, runRetryDelay: 1000, ...LOCKS };
      return new Worker<JobData, string>(name, process, options, backend);
    },
    close: async () => {
      await within(500, Promise.allSettled([...queues.values()].map((queue) => queue.close())));
      redis?.disconnect();
    },
  };
}

/** Throws if the queue has been paused. That outlasts a restart. */
export async function mustNotBePaused(queue: JobQueue): Promise<void> {
  if (await queue.isPaused())
    throw new Fault("the queue is paused, so nobody is planned for. Resume it in bull-board, at board/ on the page.");
}

/** An error of the queue, with its fix. Undefined for a server that is away, which is reported as such elsewhere. */
export function queueTrouble(error: unknown): string | undefined {
  if (isOutage(error)) return undefined;
  if (error instanceof Fault) return error.message;
  const message = messageOf(error);
  if (/\bOOM\b/.test(message))
    return "Redis is full, so nobody is planned for. Raise its maxmemory, or delete keys that are not needed.";
  return `the queue has failed (${message}). Read its server's log, and run the doctor command.`;
}

export function jobIdOf(request: number): string {
  return `request-${request}`;
}

/** Undefined for a `Look`. */
export function requestOf({ data }: Pick<QueuedJob, "data">): number | undefined {
  return "request" in data ? data.request : undefined;
}

/** Idempotent: a request that already has a job gets no second one. */
export async function enqueue(queue: JobQueue, request: Pick<Request, "id" | "asking">): Promise<void> {
  const lifo = request.asking !== null && definitionOf(request.asking).urgent;
  await queue.add(kindOf(request), { request: request.id }, { jobId: jobIdOf(request.id), lifo });
}

/** Runs a request's job again, whether the queue has kept it or not. */
export async function enqueueAgain(queue: JobQueue, request: Pick<Request, "id" | "asking">): Promise<void> {
  const job = await queue.getJob(jobIdOf(request.id));
  const state = await job?.getState();
  if (state === "failed" || state === "completed") await job?.retry(state, AFRESH);
  else await enqueue(queue, request);
}

/**
 * Removes the jobs of later requests than this. After a restore from a backup, Redis may hold jobs under ids that are
 * about to be reused.
 */
export async function forgetJobsAfter(queue: JobQueue, request: number): Promise<void> {
  for (const job of await queue.getJobs(["completed", "failed", "waiting", "delayed"])) {
    if (job?.id && (requestOf(job) ?? 0) > request) await queue.remove(job.id);
  }
}

/**
 * The pool, with `on` and `end` disabled. BullMQ adds a listener for each worker and never removes it, and each outage
 * makes a new worker.
 */
function sharedPool(pool: Store["pool"]): unknown {
  const { options } = pool;
  return { options, connect: () => pool.connect(), query: pool.query.bind(pool), end: () => {}, on: () => {} };
}

async function migrateQueue({ pool }: Store): Promise<void> {
  const client = await pool.connect();
  await runMigrations(client).finally(() => client.release());
}

async function connectRedis(url: string, log: Log): Promise<Redis> {
  const where = `Redis at ${new URL(url).host}`;
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null, retryStrategy: () => 500 });
  const failed = new Promise<never>((_, reject) => redis.once("error", reject));
  try {
    await Promise.race([redis.connect(), failed]);
  } catch (error) {
    redis.on("error", () => {}).disconnect();
    throw new Fault(
      `cannot reach ${where}: ${messageOf(error)}. Check that it is up and that REDIS_URL is right, or unset that.`,
    );
  }
  const say = troubleLog(log, `${where} is back`);
  const away = (): void =>
    say(`${where} is away. The world goes on by habit, and the queue is rebuilt when it is back.`);
  return redis
    .on("error", away)
    .on("reconnecting", away)
    .on("ready", () => say(undefined));
}
