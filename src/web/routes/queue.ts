import { type JobQueue, requestOf } from "../../jobs/queue.js";
import { latestRecoveries } from "../../store/queries/recent.js";
import { summarize } from "../../store/queries/requests.js";
import type { Sql } from "../../store/sql.js";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";

const MOST_LISTED = 100;

export function queueRoutes(api: Api, open: () => Promise<PageSource>): void {
  const summary = "The jobs that are active or waiting, and the requests that were answered after a failure";
  api.get("/api/queue", { schema: { operationId: "getQueue", summary, response: { 200: shapes.queue } } }, async () => {
    const { sql, live } = await open();
    // Jobs first, so that one which ends meanwhile is in both lists and not in neither.
    const jobs = live ? await unfinishedJobs(sql, live.queue) : [];
    return { jobs, recovered: await latestRecoveries(sql, MOST_LISTED) };
  });
}

async function unfinishedJobs(sql: Sql, queue: JobQueue): Promise<shapes.Queue["jobs"]> {
  const states = shapes.queue.shape.jobs.element.shape.state.options;
  const lists = await Promise.all(states.map((state) => queue.getJobs([state], 0, MOST_LISTED - 1, true)));
  // Redis gives undefined for a job that was removed between its two reads.
  const jobs = states.flatMap((state, at) => (lists[at] ?? []).filter(Boolean).map((job) => ({ state, job })));
  const summaries = await summarize(
    sql,
    jobs.flatMap(({ job }) => requestOf(job) ?? []),
  );
  return jobs.map(({ state, job }) => {
    const { request = null, villager = null, tick = null } = summaries.get(requestOf(job) ?? 0) ?? {};
    const since = (ms: number): number => Math.max(0, Date.now() - ms);
    return {
      id: String(job.id),
      state,
      kind: job.name,
      request,
      villager,
      tick,
      attempts: job.attemptsMade,
      age_ms: since(job.timestamp),
      active_ms: state === "active" && job.processedOn ? since(job.processedOn) : null,
    };
  });
}
