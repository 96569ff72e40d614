import { Fault } from "../base/errors.js";
import type { BodyId } from "../game/verbs.js";
import type { Plan } from "../law/forms/object.js";
import { judgePlan } from "../law/kinds/plan.js";
import { type Asking, withGoal } from "../law/request.js";
import type { Judged } from "../law/verdict.js";
import { firstOptions } from "../mind/choose.js";
import { groundingSet, type Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import { playingHistory } from "../store/tables/history.js";
import { answer, type Reply } from "./answer.js";
import { type Prepared, prepare } from "./ask.js";
import type { WorkerContext } from "./context.js";
import type { Meter, Reading as Timing } from "./meter.js";
import { remember } from "./remember.js";
import { influencesOn } from "./why.js";

/**
 * The job of the `recall` and `ask` commands. It goes through the queue like any other, and writes nothing to the
 * ledger.
 */
export type Look = { asking: Asking; settings: MindSettings } & (
  | { at: "recall"; question: string }
  /** If this repeats a call that was made, `through` is where recall stopped, and `most` how many memories fitted. */
  | { at: "plan"; dry: boolean; schema: boolean; why: boolean; through?: number; most?: number; asInRun?: boolean }
);

export interface LookResults {
  recall: { top: Scored[]; grounding: BodyId[] };
  plan: Omit<Prepared, "choosing"> & {
    /** The sentences on offer for the first act, if the model chooses. */
    options?: string[];
    reply?: { model: string; answer: Reply; judged: Judged<Plan>; timing: Timing };
    why?: Awaited<ReturnType<typeof influencesOn>>;
  };
}

/** A run scores only as many options as its choice needs. A person wants the runners-up too, unless it is `asInRun`. */
const LEADERS_SCORED = 5;

export async function look(context: WorkerContext, meter: Meter, wanted: Look): Promise<LookResults[Look["at"]]> {
  const { asking } = wanted;
  await context.enter(await playingHistory(context.store.sql));
  // A person who asks wants every memory searched, even if embedding the newest costs a model swap.
  const settings = { ...wanted.settings, profile: { ...wanted.settings.profile, recall_lag: 0 } };
  if (wanted.at === "recall") {
    if (!context.models.embedder)
      throw new Fault("recall needs the embedding model, and the worker has none. Its log says why.");
    const { top } = await remember(context, meter, asking, {
      line: wanted.question,
      foreseen: false,
      lag: 0,
      retrieval: settings.retrieval,
    });
    return {
      top,
      grounding: groundingSet(
        asking,
        top.map(({ memory }) => memory),
      ),
    };
  }
  const cast = withGoal(await context.castAt(asking.tick), asking);
  const showing = await prepare(context, meter, asking, cast, settings, wanted.through);
  const { choosing, ...prepared } = showing(wanted.most);
  const seen = { ...prepared, options: choosing && firstOptions(choosing).map(({ sentence }) => sentence) };
  if (wanted.dry) return seen;

  const composed = wanted.schema
    ? { ...prepared, choosing }
    : { ...prepared, prompt: { ...prepared.prompt, schema: undefined } };
  const reply = await answer(meter, composed, wanted.asInRun ? {} : { exactly: LEADERS_SCORED });
  const judged = judgePlan(reply.text, settings.law, { ...asking, grounding: prepared.grounding });
  const timing = meter.read();
  const chosen = wanted.why && reply.decisions?.[0]?.chosen;
  const why = chosen ? await influencesOn(chosen, meter, { asking, shown: prepared.shown, cast, settings }) : undefined;
  return { ...seen, reply: { model: meter.pin.name, answer: reply, judged, timing }, why };
}
