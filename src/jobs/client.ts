import pWaitFor from "p-wait-for";
import { Fault } from "../base/errors.js";
import type { Sql } from "../store/sql.js";
import { failedRequests } from "../store/tables/call.js";
import { type ProposalRow, rowOfRequest } from "../store/tables/proposal.js";
import { loadRequest } from "../store/tables/request.js";
import type { Look, LookResults } from "./look.js";
import { enqueueAgain, type JobQueue, jobIdOf, mustNotBePaused } from "./queue.js";

const POLL_MS = 50;

/** What came of a retry. An embed that worked has neither a row nor a failure. */
export interface Retried {
  request: number;
  row: ProposalRow | null;
  failure: string | null;
  /** How many ticks ago it was asked. Past `staleness` the answer is kept, and its character is asked afresh. */
  ticks_old: number;
}

/** Sends the stored request again, as it was. */
export async function sendAgain(sql: Sql, queue: JobQueue, request: number): Promise<void> {
  const loaded = await loadRequest(sql, request);
  if (loaded) await enqueueAgain(queue, loaded);
}

/**
 * Waits for a job to end, and gives it if the queue still has it. `check` is called while waiting, and throws to give
 * up.
 */
export async function jobEnded(
  queue: JobQueue,
  jobId: string,
  check: () => Promise<void>,
): ReturnType<JobQueue["getJob"]> {
  const ended = async (): Promise<boolean> => {
    if (["completed", "failed", "unknown"].includes(await queue.getJobState(jobId))) return true;
    await Promise.all([check(), mustNotBePaused(queue)]);
    return false;
  };
  await pWaitFor(ended, { interval: POLL_MS });
  return queue.getJob(jobId);
}

export async function retry(sql: Sql, queue: JobQueue, request: number, check: () => Promise<void>): Promise<Retried> {
  // A failure is in the store a moment before its job has ended, and until then the job cannot be sent again.
  await jobEnded(queue, jobIdOf(request), check);
  await sendAgain(sql, queue, request);
  await jobEnded(queue, jobIdOf(request), check);
  const [failed] = await failedRequests(sql, [request]);
  return {
    request,
    row: (await rowOfRequest(sql, request)) ?? null,
    failure: failed?.message ?? null,
    ticks_old: (await loadRequest(sql, request))?.ticks_old ?? 0,
  };
}

/**
 * Puts a `Look` at the front of the queue, and waits for its result. `check` is called while waiting, and throws to
 * give up.
 */
export async function requestLook<Wanted extends Look>(
  queue: JobQueue,
  look: Wanted,
  check: () => Promise<void>,
): Promise<LookResults[Wanted["at"]]> {
  const { id = "" } = await queue.add(
    look.at === "plan" ? "ask" : "recall",
    { look: JSON.stringify(look) },
    { lifo: true, attempts: 1 },
  );
  try {
    const job = await jobEnded(queue, id, check);
    if (!job?.returnvalue) throw new Fault(job?.failedReason ?? "the queue lost the job. Try again.");
    return JSON.parse(job.returnvalue);
  } finally {
    await queue.remove(id);
  }
}
