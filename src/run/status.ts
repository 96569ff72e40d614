import type { Standing } from "../dispatch/standing.js";
import type { Round } from "../measure/round.js";
import type { Shares } from "../measure/tally.js";
import type { WorkerRow } from "../store/worker.js";
import type { Counts } from "./gauge.js";

/** How this run stands now. */
export interface Status extends Shares, Counts {
  tick: number;
  /** Ticks a second. Null at full pace. */
  pace: number | null;
  horizon: number;
  round: Round | null;
  /** The round in one plain sentence. */
  meaning: string;
  /** Requests that have been handed to the queue and have not ended. */
  queued: number;
  workers: readonly WorkerRow[];
  /** What is wrong, with its fix. */
  trouble: string | null;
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

/** There are workers, and each has tried to reach its models and could not. */
export function hasNoModel(workers: readonly WorkerRow[]): boolean {
  const alive = workers.filter((worker) => worker.alive);
  return alive.length > 0 && alive.every(({ status }) => status.trouble);
}
