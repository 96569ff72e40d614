import { type Demand, type Round, roundOf } from "../measure/round.js";
import { spreadOf } from "../measure/spread.js";
import { currentWorkers, loadsOf, type TimedCalls } from "../measure/workload.js";
import type { RequestResult } from "../store/tables/pending.js";

const CALLS_KEPT = 400;
const PLANS_FOR_TYPICAL = 9;

export interface Counts {
  accepted: number;
  refused: number;
  failed_calls: number;
}

/** The live figures of this run, from the news as it comes. `report` works them out exactly, from the store. */
export interface LiveStats {
  note(news: RequestResult): void;
  readonly counts: Counts;
  /** The median of the last few plans, which one slow load does not move. */
  readonly typicalPlanMs: number | undefined;
  round(demand: Demand): Round | null;
}

export function startLiveStats(): LiveStats {
  const calls: TimedCalls[] = [];
  const planMs: number[] = [];
  const counts: Counts = { accepted: 0, refused: 0, failed_calls: 0 };
  // The news of a retry brings the earlier calls again.
  const noted = new Map<number, number>();
  let typicalPlanMs: number | undefined;
  return {
    note: ({ request, ending, row, calls: all }) => {
      const made = all.slice(noted.get(request));
      if (ending === "failed") noted.set(request, all.length);
      else noted.delete(request);
      const ended = performance.now();
      calls.push(...made.map((call) => ({ ...call, calls: 1, began: ended - call.busy_ms, ended })));
      calls.splice(0, calls.length - CALLS_KEPT);
      counts.failed_calls += made.filter(({ failure }) => failure !== null).length;
      if (row?.kind !== "plan") return;
      counts[row.verdict]++;
      planMs.push(...made.slice(-1).map(({ busy_ms }) => busy_ms));
      planMs.splice(0, planMs.length - PLANS_FOR_TYPICAL);
      typicalPlanMs = spreadOf(planMs)?.median;
    },
    counts,
    get typicalPlanMs() {
      return typicalPlanMs;
    },
    round: (demand) => roundOf(currentWorkers(loadsOf(calls)), demand),
  };
}
