// The verdict on the model. The page, `report`, `run`, /metrics and a replay all take it from `assess`.

import type { Loop } from "./loops.js";
import { type Round, roundOf, type Workload } from "./round.js";
import type { RoundSpan } from "./span.js";

/** What can stand between a cast and its plans, however quick the model is, and the verdict that it leads to. */
const OBSTACLES = {
  "full pace": [null, "The model is not being asked: at full pace the world runs on habit."],
  lockstep: [null, "The model cannot fall behind: in lockstep the world waits for each answer."],
  starting: [null, "The model is not ready yet, so it is not known whether it keeps up."],
  store: [false, "The model is not being asked: the store is away."],
  queue: [false, "The model is not being asked: the queue gives out no jobs."],
  "no worker": [false, "The model is not being asked: no worker is running."],
  server: [false, "The model is not answering: it cannot be reached or loaded."],
  silent: [false, "The model is not answering: a call has been open for over two horizons."],
  failing: [false, "The model is not answering: its calls fail."],
} as const;

export interface Obstacle {
  kind: keyof typeof OBSTACLES;
  /** The cause and the fix. */
  message: string;
}

/** What is known of a span of one run. */
export interface Evidence {
  span: Omit<RoundSpan, "plans">;
  /** How many characters the model steers. */
  characters: number;
  noun: { one: string; many: string };
  /** The ticks a second that were seen. Null at full pace. */
  pace: number | null;
  horizon: number;
  staleness: number;
  workers: readonly Workload[];
  /** The mean ticks that an adopted plan lasted. Null if none was adopted. */
  planTicks: number | null;
  /** The latest plan answers, and how many of them were refused before they had driven a tick. */
  answers: { all: number; refused: number; lastReason?: string };
  obstacle?: Obstacle;
}

export interface Assessment {
  /** Null while it cannot be known. */
  keeps_up: boolean | null;
  /** The verdict and its cause, in one plain sentence. */
  meaning: string;
  /** What to do, if the model does not keep up. */
  advice: string | null;
  /** Null until a plan has been answered. */
  round: Round | null;
  round_span: RoundSpan | null;
  /** The mean ticks that a plan really lasts, which the round has to fit. */
  plan_ticks: number | null;
}

/** An assessment of a run's latest ticks, with what else the run knows and a report cannot work out from its sums. */
export interface LatestAssessment extends Assessment {
  /** How many characters the model steers. */
  steered: number;
  /** The names of the others, whom the game drives itself. No figure counts them. */
  driven_by_game: string[];
  loops: Loop[];
}

type Finding = Pick<Assessment, "keeps_up" | "meaning" | "advice">;

/** The model keeps up if answers are arriving and being accepted, and the round fits the plans that it really makes. */
export function assess(evidence: Evidence): Assessment {
  const { characters, pace, horizon, workers, span, planTicks } = evidence;
  const round = pace && characters > 0 ? roundOf(workers, { characters, pace, horizon }) : null;
  return {
    ...findingOf(evidence, round),
    round,
    round_span: round && { ...span, plans: workers.reduce((sum, { plans }) => sum + plans, 0) },
    plan_ticks: planTicks,
  };
}

/** Until a run has a round of its own, it shows the last one known. `round_span` says which run that is from. */
export function withEarlierRound<Own extends Assessment>(own: Own, earlier: Assessment | undefined): Own {
  if (own.round || !earlier?.round) return own;
  return { ...own, round: earlier.round, round_span: earlier.round_span, plan_ticks: earlier.plan_ticks };
}

function findingOf(evidence: Evidence, round: Round | null): Finding {
  const { obstacle, characters, noun } = evidence;
  if (obstacle) {
    const [keeps_up, meaning] = OBSTACLES[obstacle.kind];
    return { keeps_up, meaning, advice: keeps_up === false ? obstacle.message : null };
  }
  if (characters === 0) return unknown(`There is no ${noun.one} for the model to steer`);
  if (!round) return unknown("No plan has been answered in this run yet");
  return tooSlowToBeFresh(evidence, round) ?? mostlyRefused(evidence) ?? roundAgainstPlans(evidence, round);
}

function unknown(cause: string): Finding {
  return { keeps_up: null, meaning: `${cause}, so it is not known whether the model keeps up.`, advice: null };
}

function tooSlowToBeFresh({ pace, staleness }: Evidence, { plan_ms }: Round): Finding | undefined {
  const ticks = Math.round((plan_ms * (pace ?? 0)) / 1000);
  if (ticks <= staleness) return undefined;
  return {
    keeps_up: false,
    meaning: `The model is too slow for any plan to be fresh: one takes ${ticks} ticks, and it is stale after ${staleness}.`,
    advice: `Name a quicker --model, or run at ${paceUnder((1000 * staleness) / plan_ms)} or less.`,
  };
}

function mostlyRefused({ answers: { all, refused, lastReason } }: Evidence): Finding | undefined {
  if (refused <= all / 2) return undefined;
  const why = lastReason ? ` (${lastReason})` : "";
  return {
    keeps_up: false,
    meaning: `The model's plans are refused: ${refused} of the last ${all}${why}.`,
    advice: "Read them in the ledger, then try another --model or --profile.",
  };
}

function roundAgainstPlans(evidence: Evidence, round: Round): Finding {
  const { characters, noun, horizon, planTicks, answers } = evidence;
  // No plan outlasts the horizon, so a round that is longer is known to be too long.
  if (planTicks === null && round.round_ticks <= horizon) return unknown("No plan has been adopted in this run yet");

  const lasts = planTicks ?? horizon;
  // A refused answer takes as long as any other, and drives nobody.
  const accepted = answers.all > 0 ? 1 - answers.refused / answers.all : 1;
  const covered = lasts * accepted;
  const facts = [
    `it gets round ${counted(characters, noun.one, noun.many)} in ${counted(Math.max(1, round.round_ticks), "tick")}`,
    `and a plan ${planTicks === null ? "may last" : "lasts"} ${Math.round(lasts)}`,
  ].join(", ");
  if (round.round_ticks <= covered) return { keeps_up: true, meaning: `The model keeps up: ${facts}.`, advice: null };

  const refusals = answers.refused > 0 ? `, with ${answers.refused} of the last ${answers.all} never begun` : "";
  const habit = Math.max(1, Math.round(100 * (1 - covered / round.round_ticks)));
  return {
    keeps_up: false,
    meaning: `The model falls behind: ${facts}${refusals}, so habit drives about ${habit}% of their time.`,
    advice: waysToFit(evidence, round, covered, Math.ceil(round.round_ticks / accepted)),
  };
}

/** `covered` is the ticks that one answer drives, and `needed` how long a plan would have to last. */
function waysToFit(evidence: Evidence, round: Round, covered: number, needed: number): string {
  const { workers, characters, pace, horizon, noun } = evidence;
  const fit = roundOf(workers, { characters, pace: pace ?? 0, horizon: covered }) as Round;
  const withoutTalk = round.round_ticks * (1 - round.split_ms.talk / round.plan_ms);
  const ways = [
    fit.capacity > 0 && counted(fit.capacity, noun.one, noun.many),
    paceUnder(fit.pace_that_fits),
    counted(fit.workers_that_fit, "worker"),
    withoutTalk <= covered && "no speech and reflection",
    needed <= horizon && `verbs whose steps make a plan last ${needed} ticks`,
  ].filter((way) => way !== false);
  const quicker = Math.ceil((10 * round.round_ticks) / covered) / 10;
  return `Any one of these would keep up: ${ways.join(", ")}, or a model ${quicker} times as quick.`;
}

/** To two digits, rounded down, so that the pace which is advised does fit. */
function paceUnder(pace: number): string {
  const unit = 10 ** (Math.floor(Math.log10(pace)) - 1);
  const under = Number((Math.floor(pace / unit) * unit).toPrecision(2));
  return `${under} ${under === 1 ? "tick" : "ticks"} a second`;
}

function counted(number: number, one: string, many = `${one}s`): string {
  return `${Math.round(number)} ${Math.round(number) === 1 ? one : many}`;
}
