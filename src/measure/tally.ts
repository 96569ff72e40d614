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

/** One run's counts, by character's name and by verb. */
export interface Tally {
  lived: [name: string, ...Lived][];
  due: [verb: string, ...Due][];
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
