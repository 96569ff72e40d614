import { total } from "./round.js";

/** One character's tick counts: in all, on a plan, and on a plan and doing something. */
export type Lived = [ticks: number, onPlan: number, active: number];

/** Steps of one verb when they fell due. */
export type Due = [passed: number, refused: number];

/** `sum_calls` in the migrations cuts calls at the same ticks. */
export const STRETCH_TICKS = 500;

/**
 * A range of one run's ticks, with the counts of the whole cast. It ends at a multiple of `STRETCH_TICKS`, or with the
 * run.
 */
export interface Stretch {
  from: number;
  to: number;
  /** Ticks a second. Null at full pace, where nobody is asked. */
  pace: number | null;
  seconds: number;
  lived: Lived;
}

/** One run's counts, some by character's id and some by verb. */
export interface Tally {
  lived: [id: number, ...Lived][];
  due: [verb: string, ...Due][];
  /** Adopted plans. */
  plans: number;
  /** Finished walks, and those of them that arrived. */
  walks: number;
  walks_arrived: number;
}

export interface Shares {
  on_plan_share: number;
  active_share: number;
}

export function sharesOf(lived: readonly Lived[]): Shares {
  const all = Math.max(1, total(lived.map(([ticks]) => ticks)));
  return {
    on_plan_share: total(lived.map(([, onPlan]) => onPlan)) / all,
    active_share: total(lived.map(([, , active]) => active)) / all,
  };
}

export interface VerbFigures {
  verb: string;
  passed: number;
  refused: number;
  /** Its share of all the steps that fell due. */
  mix: number;
}

export function verbFigures(verbs: readonly string[], due: Tally["due"]): VerbFigures[] {
  const steps = Math.max(1, total(due.map(([, passed, refused]) => passed + refused)));
  return verbs.map((verb) => {
    const own = due.filter(([name]) => name === verb);
    const passed = total(own.map((row) => row[1]));
    const refused = total(own.map((row) => row[2]));
    return { verb, passed, refused, mix: (passed + refused) / steps };
  });
}

/** A sequence of verbs and places, such as "go pond, hand", and how many adopted plans had it. */
export interface SequenceCount {
  sequence: string;
  plans: number;
}

/** How varied the plans were, and how well they worked out. A share is null if there was nothing to count. */
export interface Conduct {
  commonest_plan: (SequenceCount & { share: number }) | null;
  walks_finished: number;
  arrival_share: number | null;
  /** Of the steps that fell due. */
  due_refused_share: number | null;
  /** How many of the verbs passed when due, at least once. */
  verbs_used: number;
}

export function conductOf(
  tallies: readonly Tally[],
  verbs: readonly VerbFigures[],
  commonest: SequenceCount | undefined,
): Conduct {
  const sum = (count: "plans" | "walks" | "walks_arrived"): number => total(tallies.map((tally) => tally[count]));
  const refused = total(verbs.map((verb) => verb.refused));
  return {
    commonest_plan: commonest ? { ...commonest, share: commonest.plans / sum("plans") } : null,
    walks_finished: sum("walks"),
    arrival_share: shareOf(sum("walks_arrived"), sum("walks")),
    due_refused_share: shareOf(refused, refused + total(verbs.map(({ passed }) => passed))),
    verbs_used: verbs.filter(({ passed }) => passed > 0).length,
  };
}

export function shareOf(part: number, all: number): number | null {
  return all > 0 ? part / all : null;
}
