import { Fault } from "../fault.js";
import type { Look, Sights } from "../jobs/look.js";
import type { JobQueue } from "../jobs/queue.js";
import { jobEnded } from "./retry.js";

/** Puts a look at the front of the queue, and waits for what it saw. `check` throws if the wait is in vain. */
export async function lookThrough<Wanted extends Look>(
  queue: JobQueue,
  look: Wanted,
  check: () => Promise<void>,
): Promise<Sights[Wanted["at"]]> {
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
