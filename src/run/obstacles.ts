// What the workers' heartbeats say is in the way of planning.

import type { Obstacle } from "../measure/assessment.js";
import { HEARTBEAT_MS, type WorkerRow } from "../store/tables/worker.js";
import type { OpenCall } from "./status.js";

/** However high the pace, a shorter call than this is only slow. */
const SOONEST_OVERDUE_MS = 2000;

/** Why nobody can be asked, if nobody can. */
export function outageOf(workers: readonly WorkerRow[], pace: number | null): Obstacle | undefined {
  if (pace === null) return { kind: "full pace", message: "not asked: at full pace the world runs on habit" };
  const alive = workers.filter((worker) => worker.alive);
  if (alive.some(({ status }) => status.ready)) return undefined;
  const trouble = alive.find(({ status }) => status.trouble)?.status.trouble;
  if (trouble) return { kind: "server", message: `model server: ${trouble} (tried again every 2 s)` };
  return alive.length > 0
    ? { kind: "starting", message: "waiting for the models to be ready" }
    : { kind: "no worker", message: "no worker is running. Start one with the worker command." };
}

/** The jobs that the workers had in hand at their last heartbeats. Only an `open` request's is known to have aged since. */
export function openCallsOf(workers: readonly WorkerRow[], horizonMs: number, open: ReadonlySet<number>): OpenCall[] {
  return workers.flatMap(({ name, alive, seen_at, status: { job, doing } }) => {
    if (!alive || !job) return [];
    const aged = job.request !== undefined && open.has(job.request);
    // Such a job has most likely ended since the heartbeat.
    if (!aged && job.busy_ms < HEARTBEAT_MS) return [];
    // Capped, since the time of the heartbeat is by the database's clock.
    const sinceMs = Math.min(Math.max(0, Date.now() - seen_at.getTime()), 2 * HEARTBEAT_MS);
    const ms = job.busy_ms + (aged ? sinceMs : 0);
    // A worker that says what it is doing, as in a backfill, is making progress.
    return { worker: name, kind: job.kind, ms, overdue: !doing && ms > Math.max(2 * horizonMs, SOONEST_OVERDUE_MS) };
  });
}

export function silenceOf(calls: readonly OpenCall[]): Obstacle | undefined {
  const worker = calls.find(({ overdue }) => overdue)?.worker;
  if (worker === undefined) return undefined;
  return {
    kind: "silent",
    message:
      `worker ${worker} has waited over two horizons for the model server to answer. Read the server's log, and ` +
      "restart it if it is stuck. A shorter --deadline gives up on a call sooner.",
  };
}
