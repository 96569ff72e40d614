/** The part of one run that a round was measured over, in ticks, and the plan answers in it. */
export interface RoundSpan {
  run: number;
  from: number;
  to: number;
  plans: number;
}

/** Such as "48 plans in ticks 700 to 1200 of run 2". */
export function describeSpan({ run, from, to, plans }: RoundSpan): string {
  return `${plans} ${plans === 1 ? "plan" : "plans"} in ticks ${from} to ${to} of run ${run}`;
}
