import type { Rule } from "../game/game.js";
import { type BodyId, bodiesOf, type Step, type VerbTable } from "../game/verbs.js";

/** Everything that an answer is judged by. */
export interface Law {
  verbs: VerbTable;
  rules: readonly Rule[];
  /** The most steps in a plan. */
  length: number;
  /** The most ticks that a plan's spans may add up to. */
  horizon: number;
  /** How many ticks late a step may be. */
  staleness: number;
}

export function binds(rule: Rule, verb: string): boolean {
  return rule.verb === undefined || rule.verb === verb;
}

export function allowsAmount(rule: Rule, arg: string, amount: number): boolean {
  return rule.arg !== arg || (amount > (rule.above ?? -Infinity) && amount <= (rule.at_most ?? Infinity));
}

/** The first rule that this step breaks, given the steps before it in the plan. */
export function brokenRule(law: Law, step: Step, before: readonly Step[], self: BodyId | undefined): Rule | undefined {
  const breaks = (rule: Rule): boolean =>
    (rule.not_self === true && bodiesOf(law.verbs, step).some((body) => body === self)) ||
    Object.entries(step.args).some(([arg, value]) => typeof value === "number" && !allowsAmount(rule, arg, value)) ||
    before.filter(({ verb }) => binds(rule, verb)).length >= (rule.times ?? Infinity);
  return law.rules.find((rule) => binds(rule, step.verb) && breaks(rule));
}
