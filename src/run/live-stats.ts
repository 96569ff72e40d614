import type { Noun } from "../game/game.js";
import type { RequestResult } from "../law/request.js";
import { kindOf } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { Round } from "../measure/round.js";
import { meaningOf, roundOf } from "../measure/round.js";
import { spreadOf } from "../measure/spread.js";
import type { Shares } from "../measure/tally.js";
import type { CallTime, TimedCalls } from "../measure/workload.js";
import { currentWorkers, loadsOf } from "../measure/workload.js";
import type { Counting } from "./counting.js";
import { startCounting } from "./counting.js";

const CALLS_KEPT = 400;
const PLANS_FOR_TYPICAL = 9;

/** The figures of this run so far. */
export interface Figures extends Shares {
  /** Plan answers, by verdict. */
  accepted: number;
  refused: number;
  failed_calls: number;
  /** Ticks a second. Null at full pace. */
  pace: number | null;
  horizon: number;
  /** Null until a plan has been answered. */
  round: Round | null;
  /** The round in one plain sentence. */
  meaning: string;
}

/** What the figures need of a result. A recording has no more of it than this. */
export interface TimedResult extends RequestResult {
  calls: (CallTime & { message: string | null })[];
}

/** Keeps this run's figures in memory, from its recent calls. `report` works them out exactly, from the store. */
export interface LiveStats extends Counting {
  note(result: TimedResult): void;
  /** The median of the last few plans, which one slow model load does not move. */
  readonly typicalPlanMs: number | undefined;
  figures(settings: { law: Law; noun: Noun }, characters: number, pace: number | null): Figures;
}

export function startLiveStats(fromTick: number): LiveStats {
  const counting = startCounting(fromTick);
  const calls: TimedCalls[] = [];
  const planMs: number[] = [];
  const counts = { accepted: 0, refused: 0, failed_calls: 0 };
  // A retried request brings its earlier calls again, so this holds how many of each failed one were counted.
  const counted = new Map<number, number>();
  let typicalPlanMs: number | undefined;
  return {
    ...counting,
    note: (result) => {
      const { id, ending, row } = result;
      const made = result.calls.slice(counted.get(id));
      if (ending === "failed") counted.set(id, result.calls.length);
      else counted.delete(id);
      const ended = performance.now();
      calls.push(...made.map((call) => ({ ...call, calls: 1, began: ended - call.busy_ms, ended })));
      calls.splice(0, calls.length - CALLS_KEPT);
      counts.failed_calls += made.filter(({ failure }) => failure !== null).length;
      if (!row || kindOf(result) !== "plan") return;
      counts[row.verdict]++;
      planMs.push(...made.slice(-1).map(({ busy_ms }) => busy_ms));
      planMs.splice(0, planMs.length - PLANS_FOR_TYPICAL);
      typicalPlanMs = spreadOf(planMs)?.median;
    },
    get typicalPlanMs() {
      return typicalPlanMs;
    },
    figures: ({ law: { horizon, staleness }, noun }, characters, pace) => {
      const demand = { characters, pace: pace ?? 0, horizon };
      const round = pace === null ? null : roundOf(currentWorkers(loadsOf(calls)), demand);
      const meaning = meaningOf(round, demand, staleness, noun);
      return { pace, horizon, round, meaning, ...counting.shares(), ...counts };
    },
  };
}
