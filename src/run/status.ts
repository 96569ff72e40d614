import type { LatestAssessment } from "../measure/assessment.js";
import type { History } from "../measure/history.js";
import type { Standing } from "../schedule/standing.js";
import type { WorkerRow } from "../store/tables/worker.js";
import type { RunCounts } from "./live-stats.js";

/** A job that a worker has in hand. */
export interface OpenCall {
  worker: string;
  kind: string;
  ms: number;
  /** It has been open for two horizons. */
  overdue: boolean;
}

/** A snapshot of this run, for display. The verdict is on its latest ticks, and the counts cover all of it. */
export interface Status extends LatestAssessment, RunCounts {
  tick: number;
  /** The one being played. */
  history: History;
  /** Ticks a second, as declared and as seen. Both are null at full pace. */
  pace: number | null;
  pace_seen: number | null;
  horizon: number;
  /** Requests that have been handed to the queue and have not ended. */
  queued: number;
  workers: readonly WorkerRow[];
  open_calls: OpenCall[];
  /** What keeps everybody from being planned for, with its fix. */
  trouble: string | null;
  /** What is wrong though planning goes on, with its fix. */
  warning?: string;
  /** Each character's state, and the reason for it. */
  standings: Standing[];
}

export function warningOf(workers: readonly WorkerRow[]): string | undefined {
  return workers.find(({ alive, status }) => alive && status.warning)?.status.warning;
}

/** There are workers, and each has tried to reach its models and could not. */
export function hasNoModel(workers: readonly WorkerRow[]): boolean {
  const alive = workers.filter((worker) => worker.alive);
  return alive.length > 0 && alive.every(({ status }) => status.trouble);
}
