import type { Noun } from "../game/game.js";
import { toldApart } from "../game/names.js";
import type { Happened, World } from "../game/world.js";
import { describeStep } from "../law/describe.js";
import { kindOf, type RequestResult } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { refusalIn } from "../law/verdict.js";
import { assess, type LatestAssessment, type Obstacle, withEarlierRound } from "../measure/assessment.js";
import { loopsIn, noteAnswer, type Repeats } from "../measure/loops.js";
import { type RecentCall, recentCalls } from "../measure/recent.js";
import { spreadOf } from "../measure/spread.js";
import type { Shares } from "../measure/tally.js";
import { type CallTime, currentWorkers, isPlanAnswer, loadsOf } from "../measure/workload.js";
import type { Crossing, PlannerState } from "../schedule/boundary.js";
import { ordersOf } from "../schedule/plans.js";
import { type Counting, startCounting } from "./counting.js";
import { watchPlanLengths } from "./plan-lengths.js";
import { watchSteered } from "./steered.js";

const PLANS_FOR_TYPICAL = 9;
const ANSWERS_JUDGED = 15;

/** What this run has counted so far. */
export interface RunCounts extends Shares {
  run: number;
  /** The tick at which this run began. */
  from_tick: number;
  /** Plan answers, by verdict. */
  accepted: number;
  refused: number;
  failed_calls: number;
  /** How many requests have ended. It moves whenever the ledger or the failures may have, even in a paused world. */
  ended_requests: number;
}

/** What the figures need of a result. A recording has no more of it than this. */
export interface TimedResult extends RequestResult {
  calls: (CallTime & { message: string | null })[];
}

/** Gathers the evidence of one run, live or replayed. `pace` is always the one that is seen. */
export interface LiveStats extends Pick<Counting, "countConduct" | "take"> {
  /** Call it as soon as a request has ended, and before the boundary that takes its result. */
  note(result: TimedResult): void;
  /** Call it after each boundary. */
  count(happened: Happened, crossing: Crossing, pace: number | null): void;
  /** The median of the last few plans, which one slow model load does not move. */
  readonly typicalPlanMs: number | undefined;
  counts(): RunCounts;
  assessment(pace: number | null, obstacle?: Obstacle): LatestAssessment;
}

/** `earlier` is the assessment that the run before this one ended with. */
export function startLiveStats(
  world: World,
  { run, state, earlier }: { run: number; state: PlannerState; earlier: LatestAssessment | undefined },
  { law, noun }: { law: Law; noun: Noun },
): LiveStats {
  const { plans } = state;
  const from_tick = plans.tick;
  const counting = startCounting(from_tick);
  const steered = watchSteered(world, from_tick, earlier?.driven_by_game);
  const lengths = watchPlanLengths(law);
  const repeats: Repeats = new Map();
  const counts = { accepted: 0, refused: 0, failed_calls: 0, ended_requests: 0 };
  // A retried request brings its earlier calls again, so this holds how many of each failed one were counted.
  const counted = new Map<number, number>();
  let orders = ordersOf(plans);
  let calls: RecentCall[] = [];
  let lastCallAt = from_tick;
  let answers: { request: number; refusal: string | undefined }[] = [];
  let typicalPlanMs: number | undefined;
  // Calls are placed by the world's own time and not the wall's, so that a replay gives the same figures every time.
  let worldMs = 0;

  const noteCalls = (result: TimedResult): void => {
    const { id, tick, ending } = result;
    const made = result.calls.slice(counted.get(id));
    if (ending === "failed") counted.set(id, result.calls.length);
    else counted.delete(id);
    if (made.length === 0) return;
    counts.failed_calls += made.filter(({ failure }) => failure !== null).length;
    lastCallAt = plans.tick;
    const placed = made.map((call) => ({ ...call, tick, calls: 1, began: worldMs - call.busy_ms, ended: worldMs }));
    calls = recentCalls([...calls, ...placed], lastCallAt);
    const latest = calls.filter(isPlanAnswer).slice(-PLANS_FOR_TYPICAL);
    typicalPlanMs = spreadOf(latest.map(({ busy_ms }) => busy_ms))?.median ?? typicalPlanMs;
  };

  const noteWords = ({ asking, content }: TimedResult): void => {
    if (!asking || !content) return;
    const [id, cast] = [asking.self, toldApart(state.cast)];
    if ("words" in content) noteAnswer(repeats, { id, kind: "line", words: content.words }, plans.tick);
    if (!("steps" in content)) return;
    const words = content.steps.map((step) => describeStep(step, law.verbs, cast, asking.view)).join(", ");
    noteAnswer(repeats, { id, kind: "plan", words }, plans.tick);
  };

  return {
    countConduct: counting.countConduct,
    take: counting.take,
    note: (result) => {
      const { id: request, row } = result;
      counts.ended_requests++;
      // An earlier run's request may have been answered by another model, and a report counts it under that run.
      if (result.run !== run) return;
      noteCalls(result);
      noteWords(result);
      if (!row || kindOf(result) !== "plan") return;
      counts[row.verdict]++;
      if (cameTooLate(result, plans.tick, law)) return;
      const refusal = refusalIn(row);
      answers = [...answers, { request, refusal: refusal && `${refusal.failed}: ${refusal.reason}` }];
      answers = answers.slice(-ANSWERS_JUDGED);
    },
    count: (happened, crossing, pace) => {
      worldMs += (1000 * crossing.ticks) / (pace ?? Infinity);
      steered.update(plans.tick);
      lengths.update(plans);
      counting.count(steered.cast, orders, happened.active ?? [], crossing, pace);
      orders = crossing.orders;
      // A plan that is refused as it is adopted has driven nobody, like one that was refused on arrival.
      for (const { request, failed, reason } of crossing.refusals) {
        const answer = crossing.adopted.includes(request) && answers.find((one) => one.request === request);
        if (answer) answer.refusal = `${failed}: ${reason}`;
      }
    },
    get typicalPlanMs() {
      return typicalPlanMs;
    },
    counts: () => ({ run, from_tick, ...counting.shares(), ...counts }),
    assessment: (pace, obstacle) => {
      const reasons = answers.flatMap(({ refusal }) => refusal ?? []);
      const own = assess({
        ...{ pace, obstacle, noun, horizon: law.horizon, staleness: law.staleness },
        span: { run, from: Math.max(from_tick, calls[0]?.tick ?? 0), to: lastCallAt },
        characters: steered.cast.length,
        workers: currentWorkers(loadsOf(calls)),
        planTicks: lengths.mean(),
        answers: { all: answers.length, refused: reasons.length, lastReason: reasons.at(-1) },
      });
      return {
        ...withEarlierRound(own, earlier),
        steered: steered.cast.length,
        driven_by_game: steered.drivenByGame(),
        loops: loopsIn(repeats, steered.names(), plans.tick),
      };
    },
  };
}

/** An answer to a failed request that was sent again may be stale or overtaken, through no fault of the model's. */
export function cameTooLate({ calls, row, tick }: TimedResult, now: number, { staleness }: Law): boolean {
  return calls.length > 1 && (row?.failed === "freshness" || now - tick > staleness);
}
