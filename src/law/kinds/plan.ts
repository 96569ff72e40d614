import type { Character } from "../../game/view.js";
import type { Known } from "../checks.js";
import { onArrival, overtaken } from "../checks.js";
import { describeStep } from "../describe.js";
import type { Plan } from "../forms/form.js";
import type { FormName } from "../forms/forms.js";
import { FORMS } from "../forms/forms.js";
import type { Law } from "../rules.js";
import type { Judged } from "../verdict.js";
import { isRefusal } from "../verdict.js";
import type { RequestKind } from "./kind.js";

export interface PlanTopic {
  kind: "plan";
}

/** A plan: the steps that a character takes next. */
export const plan: RequestKind<PlanTopic, Plan> = {
  urgent: false,
  parse: (answer, { view }, { form, law, cast }) => FORMS[form].read(answer, law.verbs, { cast, view }),
  check: ({ steps }, { self, view, tick }, { law, grounding, newestPlanAt }) =>
    onArrival(steps, law, { self, view, grounding }) ?? overtaken(tick, newestPlanAt),
  adopt: ({ steps }) => ({ steps }),
  describe: ({ steps, reasons: [reason] }, { view }, verbs, cast) =>
    `plans ${steps.map((step) => describeStep(step, verbs, cast, view)).join(", ")}${reason ? ` (${reason})` : ""}`,
};

/** The arrival verdict on a plan that belongs to no request, such as one given to the `judge` command. */
export function judgePlan(
  answer: string,
  form: FormName,
  law: Law,
  cast: readonly Character[],
  known: Known,
): Judged<Plan> {
  const parsed = FORMS[form].read(answer, law.verbs, { cast, view: known.view });
  if (isRefusal(parsed)) return parsed;
  return onArrival(parsed.steps, law, known) ?? parsed;
}
