import type { Log } from "../base/log.js";
import { troubleLog, withFields } from "../base/log.js";
import { nap } from "../base/wait.js";
import {
  enqueue,
  enqueueAgain,
  forgetJobsAfter,
  type JobQueue,
  jobIdOf,
  mustNotBePaused,
  queueTrouble,
} from "../jobs/queue.js";
import type { Request } from "../law/request.js";
import type { Sql } from "../store/sql.js";
import { endRequest, openRequests } from "../store/tables/pending.js";

const AUDIT_SECONDS = 3;
const SILENCE_MS = 5000;
const SILENT = `the queue has not answered for ${SILENCE_MS / 1000} s, so nobody is planned for. Check that its server is up.`;

/**
 * Enqueues requests once they are saved. It also compares the queue with the store every few seconds, and enqueues
 * whatever is missing.
 */
export interface Enqueuer {
  deliver(requests: readonly Request[]): void;
  /** Why the queue takes or gives out no jobs, with the fix. */
  readonly trouble: string | undefined;
  close(): void;
}

/** `newest` is the last request that the world had made when this run began. */
export function startEnqueuer(sql: Sql, queue: JobQueue, newest: number, log: Log): Enqueuer {
  const stop = new AbortController();
  const say = troubleLog(log, "the queue works again");
  let trouble: string | undefined;
  // Whatever fails here is still open in the store, and the next audit tries it again.
  const report = (error: unknown): void => {
    if (stop.signal.aborted) return;
    trouble = queueTrouble(error) ?? trouble;
    say(trouble);
  };

  const swept = forgetJobsAfter(queue, newest).catch(report);

  const audit = async (olderThanSeconds: number): Promise<number> => {
    let lost = 0;
    for (const request of await openRequests(sql, olderThanSeconds)) {
      const state = await queue.getJobState(jobIdOf(request.id));
      if (state !== "unknown" && state !== "failed" && state !== "completed") continue;
      // Its job may have ended in the ordinary way since the list was read.
      if (!(await openRequests(sql, olderThanSeconds)).some(({ id }) => id === request.id)) continue;
      if (state === "failed") await endRequest(sql, request.id, "failed");
      else await enqueueAgain(queue, request);
      if (state === "unknown") lost++;
    }
    return lost;
  };

  const keepAuditing = async (): Promise<void> => {
    await swept;
    for (let first = true; !stop.signal.aborted; first = false) {
      // A request that could not be enqueued may be new, and the trouble is not over until it has been.
      const routine = !first && trouble === undefined;
      // A command to a Redis that is away waits for it, and gives no error.
      const silence = setTimeout(() => (trouble ??= SILENT), SILENCE_MS).unref();
      try {
        const lost = await audit(routine ? AUDIT_SECONDS : 0);
        await mustNotBePaused(queue);
        trouble = undefined;
        say(trouble);
        if (lost && routine)
          withFields(log, { lost }).warn(
            `the queue had lost ${lost} of its jobs, and they are enqueued again from the store`,
          );
      } catch (error) {
        report(error);
      }
      clearTimeout(silence);
      await nap(AUDIT_SECONDS * 1000, stop.signal);
    }
  };
  void keepAuditing();

  return {
    deliver: async (requests) => {
      await swept;
      for (const request of requests) await enqueue(queue, request).catch(report);
    },
    get trouble() {
      return trouble;
    },
    close: () => stop.abort(),
  };
}
