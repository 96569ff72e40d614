import { type Known, onArrival, overtaken } from "../checks.js";
import { describeStep } from "../describe.js";
import { type Plan, readPlan } from "../forms/object.js";
import { readTerse } from "../forms/terse.js";
import type { Law } from "../rules.js";
import { isRefusal, type Judged } from "../verdict.js";
import type { RequestKind } from "./kind.js";

/** The last step that fell due for a character. */
export interface LastStep {
  /** Such as "opens the oak door". */
  sentence: string;
  /** Why it was refused or failed, if it was. */
  refused?: string;
}

export interface PlanTopic {
  kind: "plan";
  last?: LastStep;
}

/** A plan: the steps that a character takes next. */
export const plan: RequestKind<PlanTopic, Plan> = {
  urgent: false,
  parse: (answer, { view }, { form, law, cast }) =>
    form === "terse" ? readTerse(answer, law.verbs, { cast, view }) : readPlan(answer, law.verbs, view),
  check: ({ steps }, { self, view, tick }, { law, grounding, newestPlanAt }) =>
    onArrival(steps, law, { self, view, grounding }) ?? overtaken(tick, newestPlanAt),
  adopt: ({ steps }) => ({ steps }),
  describe: ({ steps, reasons }, { view }, verbs, cast) => {
    const why = [...new Set(reasons.filter(Boolean))].join("; ");
    return `plans ${steps.map((step) => describeStep(step, verbs, cast, view)).join(", ")}${why && ` (${why})`}`;
  },
};

/** The arrival verdict on a plan that belongs to no request, such as one given to the `judge` command. */
export function judgePlan(answer: string, law: Law, known: Known): Judged<Plan> {
  const parsed = readPlan(answer, law.verbs, known.view);
  return isRefusal(parsed) ? parsed : (onArrival(parsed.steps, law, known) ?? parsed);
}
