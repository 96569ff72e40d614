import { total } from "./round.js";

/** One villager's ticks: all of them, those that a plan drove, and those of them in which it did something. */
export type Lived = [ticks: number, onPlan: number, active: number];

/** Steps of one verb when they fell due. */
export type Due = [passed: number, refused: number];

/** Counts over a stretch of ticks, by villager's name and by verb. */
export interface Tally {
  from: number;
  to: number;
  lived: [name: string, ...Lived][];
  due: [verb: string, ...Due][];
}

export interface Shares {
  on_plan_share: number;
  active_share: number;
}

export function sharesOf(lived: Tally["lived"]): Shares {
  const ticks = Math.max(1, total(lived.map((row) => row[1])));
  return {
    on_plan_share: total(lived.map((row) => row[2])) / ticks,
    active_share: total(lived.map((row) => row[3])) / ticks,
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
