import { UnrecoverableError, WaitingError } from "bullmq";
import { Fault } from "../base/errors.js";
import { whenAborted, within } from "../base/wait.js";
import type { ModelFailure } from "../models/failure.js";
import { isOutage, storable } from "../store/sql.js";
import type { WorkerStatus } from "../store/tables/worker.js";
import { type AttemptHost, attempt, failureFrom, TryAgain } from "./attempt.js";
import type { WorkerContext } from "./context.js";
import { look } from "./look.js";
import { type Meter, startMeter } from "./meter.js";
import { type Broker, type QueuedJob, queueTrouble, requestOf } from "./queue.js";

const CLOSING_MS = 700;
/** After this many errors from the queue, `consume` returns, and the worker calls it again after a pause. */
const MOST_ERRORS = 20;

/** What `consume` needs from its worker. */
export interface Consumer extends Pick<AttemptHost, "name" | "signal" | "log" | "warn"> {
  doing(work: string | undefined): void;
  /** Gives the worker a way to describe the job in hand at each heartbeat, or says that there is none. */
  holding(job: (() => WorkerStatus["job"]) | undefined): void;
}

/**
 * Takes jobs one at a time, until the worker is stopped, `enough` is aborted, the queue keeps failing or the model
 * server goes down. In the last case it returns the failure.
 */
export async function consume(
  context: WorkerContext,
  broker: Broker,
  queue: string,
  worker: Consumer,
  enough: AbortSignal,
): Promise<ModelFailure | undefined> {
  const out = new AbortController();
  const host: AttemptHost = {
    ...worker,
    outage: (failure) => {
      void jobs.pause(true);
      out.abort(failure);
    },
  };

  let writtenAt: number | undefined;
  let owedMs = 0;
  const meterFor = (job: QueuedJob): Meter => {
    const meter = startMeter(context.models, host.signal, owedMs);
    owedMs = 0;
    worker.holding(() => ({ request: requestOf(job), kind: job.name, busy_ms: meter.read().busy_ms }));
    const read: Meter["read"] = () => {
      writtenAt = performance.now();
      return meter.read();
    };
    return { ...meter, read };
  };

  const process = async (job: QueuedJob, token?: string): Promise<string> => {
    try {
      if ("look" in job.data) return JSON.stringify(await look(context, meterFor(job), JSON.parse(job.data.look)));
      return await attempt(context, meterFor(job), host, job.data.request, job.attemptsMade);
    } catch (error) {
      if (error instanceof TryAgain || error instanceof UnrecoverableError) throw error;
      if (!host.signal.aborted) {
        const { message } = error instanceof Fault || isOutage(error) ? (error as Error) : failureFrom(error, host.log);
        throw new UnrecoverableError(storable(message));
      }
      // Being stopped is no failure: the job goes back to wait for the next worker.
      await job.moveToWait(token);
      throw new WaitingError();
    } finally {
      worker.doing(undefined);
      worker.holding(undefined);
    }
  };

  const jobs = broker.worker(queue, process, (_attempts, error) => (error instanceof TryAgain ? error.afterMs : 0));
  jobs.on("completed", () => {
    owedMs = writtenAt === undefined ? 0 : performance.now() - writtenAt;
  });
  jobs.on("active", () => {
    writtenAt = undefined;
    worker.warn("queue", undefined);
  });
  // BullMQ tries again with no pause after any error but a refused connection, as while Postgres is starting up.
  let errors = 0;
  jobs.on("error", (error) => {
    if (!jobs.closing) worker.warn("queue", queueTrouble(error));
    if (++errors > MOST_ERRORS) void jobs.pause(true);
  });
  // A local signal, so that repeated calls leave no listeners on the worker's own.
  const stopped = new AbortController();
  const stop = (): void => stopped.abort();
  host.signal.addEventListener("abort", stop);
  if (host.signal.aborted) stop();
  const stopping = whenAborted(stopped.signal);
  // BullMQ never recovers from a first connection that failed, so in that case this returns too.
  const ready = jobs.waitUntilReady();
  try {
    await Promise.race([stopping, whenAborted(enough), whenAborted(out.signal), ready.then(() => jobs.run())]);
    return out.signal.reason;
  } finally {
    void jobs.pause(true);
    // Closing a worker that is not yet ready leaves its connection open.
    const closed = ready.catch(() => {}).then(() => jobs.close());
    await Promise.race([closed, stopping.then(() => within(CLOSING_MS, closed))]);
    host.signal.removeEventListener("abort", stop);
  }
}
