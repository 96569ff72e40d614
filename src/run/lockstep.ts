import { type Log, withFields } from "../base/log.js";
import { nap } from "../base/wait.js";
import { retry } from "../jobs/client.js";
import type { JobQueue } from "../jobs/queue.js";
import { failureOf } from "../law/request.js";
import { FAILURES, type FailureName } from "../models/failure.js";
import { awaitedRequests, type SchedulerState } from "../schedule/scheduler.js";
import type { Sql } from "../store/sql.js";
import type { StoredResult } from "../store/tables/pending.js";
import type { Inbox } from "./inbox.js";

const RESEND_MS = 1000;

/**
 * Holds a world until each request has its answer. A timeout or an outage would not happen again in the same place, so
 * such a request is sent again for as long as it takes.
 */
export interface Lockstep {
  readonly waiting: boolean;
  arrived(result: StoredResult): void;
  /** Takes from the inbox all but the failures that have been sent again. */
  take(): StoredResult[];
  close(): void;
}

export function startLockstep(
  scheduler: SchedulerState,
  inbox: Pick<Inbox, "take" | "untaken">,
  { sql, queue, log }: { sql: Sql; queue: JobQueue; log: Log },
): Lockstep {
  const stop = new AbortController();
  const isFinal = ({ id, ending, calls }: StoredResult): boolean =>
    ending !== "failed" ||
    FAILURES[calls.at(-1)?.failure as FailureName] === "permanent" ||
    !awaitedRequests(scheduler).includes(id);

  const sendAgain = async (request: number): Promise<void> => {
    const check = async (): Promise<void> => stop.signal.throwIfAborted();
    // The enqueuer and the saver report a queue or a store that is away.
    for (let sent = false; !sent && !stop.signal.aborted;) {
      await nap(RESEND_MS, stop.signal);
      sent = await retry(sql, queue, request, check).then(Boolean, () => false);
    }
  };

  return {
    get waiting() {
      const ended = inbox.untaken.filter(isFinal).map(({ id }) => id);
      return awaitedRequests(scheduler).some((id) => !ended.includes(id));
    },
    arrived: (result) => {
      if (isFinal(result)) return;
      const { id: request } = result;
      withFields(log, { request }).warn(`the world waits while request ${request} is sent again: ${failureOf(result)}`);
      void sendAgain(request);
    },
    take: () => inbox.take().filter(isFinal),
    close: () => stop.abort(),
  };
}
