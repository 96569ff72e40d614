import type { Standing } from "../schedule/standing.js";
import type { WorkerRow } from "../store/tables/worker.js";
import type { Figures } from "./live-stats.js";

/** A snapshot of this run, for display. */
export interface Status extends Figures {
  tick: number;
  /** Requests that have been handed to the queue and have not ended. */
  queued: number;
  workers: readonly WorkerRow[];
  /** What keeps everybody from being planned for, with its fix. */
  trouble: string | null;
  /** What is wrong though planning goes on, with its fix. */
  warning?: string;
  /** Each character's state, and the reason for it. */
  standings: Standing[];
}

/** Why nobody can be asked, if nobody can. */
export function outageOf(workers: readonly WorkerRow[], pace: number | null): string | undefined {
  if (pace === null) return "not asked: at full pace the world runs on habit";
  const alive = workers.filter((worker) => worker.alive);
  if (alive.some(({ status }) => status.ready)) return undefined;
  const trouble = alive.find(({ status }) => status.trouble)?.status.trouble;
  if (trouble) return `model server: ${trouble} (tried again every 2 s)`;
  return alive.length > 0
    ? "waiting for the models to be ready"
    : "no worker is running. Start one with the worker command.";
}

export function warningOf(workers: readonly WorkerRow[]): string | undefined {
  return workers.find(({ alive, status }) => alive && status.warning)?.status.warning;
}

/** There are workers, and each has tried to reach its models and could not. */
export function hasNoModel(workers: readonly WorkerRow[]): boolean {
  const alive = workers.filter((worker) => worker.alive);
  return alive.length > 0 && alive.every(({ status }) => status.trouble);
}
