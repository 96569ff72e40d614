import type { Law } from "../law/rules.js";
import { meaningOf, type Round } from "../measure/round.js";
import type { Shares } from "../measure/tally.js";
import type { Standing } from "../schedule/standing.js";
import type { WorkerRow } from "../store/tables/worker.js";
import type { Counting } from "./counting.js";
import type { Counts, LiveStats } from "./live-stats.js";

/** The figures of this run so far. */
interface Figures extends Shares, Counts {
  /** Ticks a second. Null at full pace. */
  pace: number | null;
  horizon: number;
  round: Round | null;
  /** The round in one plain sentence. */
  meaning: string;
}

/** How this run stands now. */
export interface Status extends Figures {
  tick: number;
  /** Requests that have been handed to the queue and have not ended. */
  queued: number;
  workers: readonly WorkerRow[];
  /** What is wrong, with its fix. */
  trouble: string | null;
  standings: Standing[];
}

export function figuresOf(
  gauge: LiveStats,
  counting: Counting,
  law: Law,
  villagers: number,
  pace: number | null,
): Figures {
  const { horizon, staleness } = law;
  const demand = { villagers, pace: pace ?? 0, horizon };
  const round = pace === null ? null : gauge.round(demand);
  return { pace, horizon, round, meaning: meaningOf(round, demand, staleness), ...counting.shares(), ...gauge.counts };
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
