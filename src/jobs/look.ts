import type { BodyId } from "../game/verbs.js";
import type { Plan } from "../law/forms/form.js";
import { judgePlan } from "../law/kinds/plan.js";
import type { Asking } from "../law/request.js";
import type { Judged } from "../law/verdict.js";
import { groundingSet, type Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import type { Answer } from "../models/model.js";
import { type Prepared, prepare } from "./ask.js";
import type { WorkerContext } from "./context.js";
import type { Meter, Reading as Timing } from "./meter.js";
import { remember } from "./remember.js";

/**
 * The job of the `recall` and `ask` commands. It goes through the queue like any other, and writes nothing to the
 * ledger.
 */
export type Look = { asking: Asking; settings: MindSettings } & (
  | { at: "recall"; question: string }
  | { at: "plan"; dry: boolean; schema: boolean }
);

export interface LookResults {
  recall: { top: Scored[]; grounding: BodyId[] };
  plan: Prepared & { reply?: { model: string; answer: Answer; judged: Judged<Plan>; timing: Timing } };
}

export async function look(context: WorkerContext, meter: Meter, wanted: Look): Promise<LookResults[Look["at"]]> {
  const { asking } = wanted;
  // A person who asks wants every memory searched, even if embedding the newest costs a model swap.
  const settings = { ...wanted.settings, profile: { ...wanted.settings.profile, recall_lag: 0 } };
  if (wanted.at === "recall") {
    const { top } = await remember(context, meter, asking, {
      line: wanted.question,
      foreseen: false,
      lag: 0,
      retrieval: settings.retrieval,
    });
    return { top, grounding: groundingSet(asking, top) };
  }
  const cast = await context.castAt(asking.tick);
  const prepared = await prepare(context, meter, asking, cast, settings);
  if (wanted.dry) return prepared;
  const answer = await meter.generate({
    ...prepared.prompt,
    schema: wanted.schema ? prepared.prompt.schema : undefined,
  });
  const judged = judgePlan(answer.text, settings.profile.form, settings.law, cast, {
    ...asking,
    grounding: prepared.grounding,
  });
  return { ...prepared, reply: { model: context.models.generator.pin.name, answer, judged, timing: meter.read() } };
}
