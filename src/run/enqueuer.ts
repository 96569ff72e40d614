import type { Log } from "../base/log.js";
import { withFields } from "../base/log.js";
import { nap } from "../base/wait.js";
import { enqueue, enqueueAgain, forgetJobsAfter, type JobQueue, jobIdOf } from "../jobs/queue.js";
import type { Request } from "../law/request.js";
import type { Sql } from "../store/sql.js";
import { endRequest, openRequests } from "../store/tables/pending.js";

const AUDIT_SECONDS = 3;

/**
 * Enqueues requests once they are saved. It also compares the queue with the store every few seconds, and enqueues
 * whatever is missing.
 */
export interface Enqueuer {
  deliver(requests: readonly Request[]): void;
  close(): void;
}

/** `newest` is the last request that the world had made when this run began. */
export function startEnqueuer(sql: Sql, queue: JobQueue, newest: number, log: Log): Enqueuer {
  const stop = new AbortController();
  // Whatever fails here is still open in the store, and the next audit finds it.
  const leaveToAudit = (): void => {};

  const swept = forgetJobsAfter(queue, newest).catch(leaveToAudit);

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
    await audit(0).catch(leaveToAudit);
    for (
      await nap(AUDIT_SECONDS * 1000, stop.signal);
      !stop.signal.aborted;
      await nap(AUDIT_SECONDS * 1000, stop.signal)
    ) {
      const lost = await audit(AUDIT_SECONDS).catch(leaveToAudit);
      if (lost)
        withFields(log, { lost }).warn(
          `the queue had lost ${lost} of its jobs, and they are enqueued again from the store`,
        );
    }
  };
  void keepAuditing();

  return {
    deliver: async (requests) => {
      await swept;
      for (const request of requests) await enqueue(queue, request).catch(leaveToAudit);
    },
    close: () => stop.abort(),
  };
}
