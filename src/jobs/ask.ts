import { hash } from "node:crypto";
import { type Asking, judge } from "../law/answer.js";
import type { BodyId } from "../law/verbs.js";
import { type Refusal, refusalOf } from "../law/verdict.js";
import { type Character, nameOf } from "../law/view.js";
import type { Thinking } from "../mind/profile.js";
import { compose } from "../mind/prompt.js";
import { groundingSet, type Scored } from "../mind/recall.js";
import { isForeseen, situationLine } from "../mind/situation.js";
import { type Question, textOf } from "../question.js";
import type { Call } from "../store/call.js";
import type { Unjudged } from "../store/proposal.js";
import type { Errand } from "../store/request.js";
import type { Desk } from "./desk.js";
import type { Meter } from "./meter.js";
import { remember } from "./remember.js";

/** Everything that goes into one call. */
export interface Prepared {
  situation: string;
  top: Scored[];
  through: number;
  grounding: BodyId[];
  shown: number[];
  prompt: Question;
}

/** What is known of a call so far. A call that fails keeps whatever it had got to. */
export type Draft = Pick<Call, "prompt" | "recall" | "answer" | "thinking" | "stop">;

export async function prepare(
  desk: Desk,
  meter: Meter,
  asking: Asking,
  cast: readonly Character[],
  thinking: Thinking,
): Promise<Prepared> {
  const situation = situationLine(asking, cast, thinking);
  const cue = {
    line: situation,
    foreseen: isForeseen(asking, thinking),
    lag: thinking.profile.recall_lag,
    retrieval: thinking.retrieval,
  };
  const { top, through } = await remember(desk, meter, asking, cue);
  const { prompt, shown } = compose(
    asking,
    top.map(({ memory }) => memory),
    cast,
    thinking,
  );
  const grounding = groundingSet(asking, top);
  return { situation, top, through, grounding, shown: shown.map(({ id }) => id), prompt };
}

/** The job for a plan, a line or a reflection: recall, prompt, generate, judge. */
export async function askModel(
  desk: Desk,
  meter: Meter,
  errand: Errand,
  asking: Asking,
  draft: Draft,
): Promise<{ row: Unjudged; refusal: Refusal | undefined }> {
  const { thinking, profile } = await desk.run(errand.run);
  const cast = await desk.cast(errand.cast_changes);
  const { top, through, grounding, shown, prompt } = await prepare(desk, meter, asking, cast, thinking);
  draft.prompt = textOf(prompt);
  draft.recall = { through, shown, top: top.map(({ memory, ...terms }) => ({ id: memory.id, ...rounded(terms) })) };

  const { text: answer, tokensIn, tokensOut, stop, thinking: thought } = await meter.generate(prompt);
  Object.assign(draft, { answer, stop, thinking: thought });

  const { form } = thinking.profile;
  const { limit, context, temperature, seed } = prompt;
  const { name: model, digest } = desk.models.generator.pin;
  const row = {
    villager: nameOf(cast, asking.self),
    tick: asking.tick,
    kind: asking.topic.kind,
    model,
    digest,
    settings: { limit, context, temperature, seed, profile, form },
    prompt_sha256: hash("sha256", draft.prompt),
    tokens_in: tokensIn,
    tokens_out: tokensOut,
    grounding,
    answer,
  };
  return { row, refusal: refusalOf(judge({ ...asking, answer, form, grounding, shown }, thinking.law, cast)) };
}

function rounded<Terms extends Record<string, number>>(terms: Terms): Terms {
  return Object.fromEntries(Object.entries(terms).map(([name, value]) => [name, Number(value.toFixed(4))])) as Terms;
}
