import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { AFRESH, type JobQueue, type QueuedJob, requestOf } from "../jobs/queue.js";
import { describeRequest, type RequestSummary, summarize } from "../store/queries/requests.js";
import type { Sql } from "../store/sql.js";

/** A job holds only its request's id. For bull-board, this adds from the store whose it is and what came of it. */
export class BoardAdapter extends BullMQAdapter {
  constructor(
    queue: JobQueue,
    private readonly sql: Sql,
  ) {
    super(queue, { externalJobUrl: ({ data }) => linkTo(data) });
  }

  override async getJob(id: string): ReturnType<BullMQAdapter["getJob"]> {
    const job = await super.getJob(id);
    return job && (await this.described([job]))[0];
  }

  override async getJobs(...range: Parameters<BullMQAdapter["getJobs"]>): ReturnType<BullMQAdapter["getJobs"]> {
    return this.described(await super.getJobs(...range));
  }

  private async described(jobs: QueuedJob[]): Promise<QueuedJob[]> {
    const summaries = await summarize(
      this.sql,
      jobs.flatMap((job) => requestOf(job) ?? []),
    );
    return jobs.map((job) => {
      const summary = summaries.get(requestOf(job) ?? 0);
      const retry = job.retry.bind(job);
      // By itself, bull-board would leave a job whose attempts are used up with only one more.
      job.retry = (state) => retry(state, AFRESH);
      return summary ? Object.assign(job, { name: describeRequest(summary), data: summary }) : job;
    });
  }
}

function linkTo({ row }: Partial<RequestSummary>): { displayText: string; href: string } {
  return row ? { displayText: `Row ${row}`, href: `/#/ledger/${row}` } : { displayText: "Queue", href: "/#/queue" };
}
