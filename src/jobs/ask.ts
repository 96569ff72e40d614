import { hash } from "node:crypto";
import type { BodyId } from "../game/verbs.js";
import { type Character, nameOf } from "../game/view.js";
import type { Judgement } from "../law/request.js";
import { type Asking, judge } from "../law/request.js";
import { type Composed, compose, recentTicks, shownFor } from "../mind/prompt.js";
import { groundingSet, type Memory, type Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import { isForeseen, situationLine } from "../mind/situation.js";
import { recentIn } from "../mind/stream.js";
import { textOf } from "../models/question.js";
import type { Call } from "../store/tables/call.js";
import type { Unjudged } from "../store/tables/proposal.js";
import type { LoadedRequest } from "../store/tables/request.js";
import { answer } from "./answer.js";
import type { WorkerContext } from "./context.js";
import type { Meter } from "./meter.js";
import { remember } from "./remember.js";

/** Everything that goes into one call. */
export interface Prepared extends Composed {
  situation: string;
  top: Scored[];
  through: number;
  grounding: BodyId[];
  shown: Memory[];
}

/** The record of a call, filled in as it goes, so that a call which fails is stored with what it had so far. */
export type Draft = Pick<Call, "prompt" | "recall" | "answer" | "thinking" | "stop" | "decisions">;

/** Recalls, and composes the prompt. Given `upTo`, recall stops at that tick, as it did for a call that is repeated. */
export async function prepare(
  context: WorkerContext,
  meter: Meter,
  asking: Asking,
  cast: readonly Character[],
  settings: MindSettings,
  upTo?: number,
): Promise<Prepared> {
  const situation = situationLine(asking, cast, settings);
  const { retrieval, profile } = settings;
  const cue = { line: situation, foreseen: isForeseen(asking, settings), lag: profile.recall_lag, retrieval, upTo };
  const { top, through, stream } = await remember(context, meter, asking, cue);
  const ranked = top.map(({ memory }) => memory);
  const shown = shownFor(asking, recentIn(stream, asking.tick, recentTicks(settings)), ranked, settings);
  const grounding = groundingSet(asking, [...ranked, ...shown]);
  return { situation, top, through, grounding, shown, ...compose(asking, shown, cast, settings, meter.tuned === true) };
}

/** An answer that is ready for the ledger. It is judged as it is appended, when no newer plan can slip in. */
export interface Answered {
  row: Unjudged;
  judge(newestPlanAt: number | undefined): Judgement;
}

/** The job for a plan, a line or a reflection: recall, prompt, answer. */
export async function askModel(
  context: WorkerContext,
  meter: Meter,
  loaded: LoadedRequest,
  asking: Asking,
  draft: Draft,
): Promise<Answered> {
  const { settings, profile } = await context.run(loaded.run);
  const cast = await context.castAt(loaded.tick, loaded.cast_changes);
  const prepared = await prepare(context, meter, asking, cast, settings);
  const { top, through, grounding, prompt, form } = prepared;
  const shown = prepared.shown.map(({ id }) => id);
  draft.prompt = textOf(prompt);
  draft.recall = { through, shown, top: top.map(({ memory, ...terms }) => ({ id: memory.id, ...rounded(terms) })) };

  const { text, tokensIn, tokensOut, stop, thinking, decisions } = await answer(meter, prepared);
  Object.assign(draft, { answer: text, stop, thinking, decisions });

  const { limit, temperature, seed } = prompt;
  const { pin, adapter } = context.models.generator;
  const row = {
    villager: nameOf(cast, asking.self),
    tick: asking.tick,
    kind: asking.topic.kind,
    model: pin.name,
    digest: pin.digest,
    settings: {
      limit,
      context: prompt.context,
      temperature,
      seed,
      profile,
      form,
      ...(prompt.raw && adapter && { adapter }),
    },
    prompt_sha256: hash("sha256", draft.prompt),
    tokens_in: tokensIn,
    tokens_out: tokensOut,
    grounding,
    answer: text,
  };
  const evidence = { law: settings.law, cast, form, grounding, shown };
  return { row, judge: (newestPlanAt) => judge(text, asking, { ...evidence, newestPlanAt }) };
}

function rounded<Terms extends Record<string, number>>(terms: Terms): Terms {
  return Object.fromEntries(Object.entries(terms).map(([name, value]) => [name, Number(value.toFixed(4))])) as Terms;
}
