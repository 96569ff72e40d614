import type { BodyId } from "../game/verbs.js";
import type { Reading } from "../law/forms/forms.js";
import { type Asking, judgePlan } from "../law/request.js";
import type { Judged } from "../law/verdict.js";
import { groundingSet, type Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import type { Answer } from "../models/model.js";
import { type Prepared, prepare } from "./ask.js";
import type { WorkerContext } from "./context.js";
import type { Meter, Reading as Timing } from "./meter.js";
import { remember } from "./remember.js";

/** A person's look into one character's mind. It goes through the queue, and leaves no request, call or row. */
export type Look = { asking: Asking; thinking: MindSettings } & (
  | { at: "recall"; question: string }
  | { at: "plan"; dry: boolean; schema: boolean }
);

export interface Sights {
  recall: { top: Scored[]; grounding: BodyId[] };
  plan: Prepared & { reply?: { model: string; answer: Answer; judged: Judged<Reading>; timing: Timing } };
}

export async function look(context: WorkerContext, meter: Meter, wanted: Look): Promise<Sights[Look["at"]]> {
  const { asking } = wanted;
  // Somebody who looks wants the whole stream, whatever a swap costs.
  const thinking = { ...wanted.thinking, profile: { ...wanted.thinking.profile, recall_lag: 0 } };
  if (wanted.at === "recall") {
    const { top } = await remember(context, meter, asking, {
      line: wanted.question,
      foreseen: false,
      lag: 0,
      retrieval: thinking.retrieval,
    });
    return { top, grounding: groundingSet(asking, top) };
  }
  const cast = await context.cast();
  const prepared = await prepare(context, meter, asking, cast, thinking);
  if (wanted.dry) return prepared;
  const answer = await meter.generate({
    ...prepared.prompt,
    schema: wanted.schema ? prepared.prompt.schema : undefined,
  });
  const judged = judgePlan(answer.text, thinking.profile.form, thinking.law, cast, {
    ...asking,
    grounding: prepared.grounding,
  });
  return { ...prepared, reply: { model: context.models.generator.pin.name, answer, judged, timing: meter.read() } };
}
