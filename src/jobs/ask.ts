import { hash } from "node:crypto";
import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { Judgement } from "../law/request.js";
import { type Asking, judge, withGoal } from "../law/request.js";
import { type Composed, compose, recentTicks, shownFor } from "../mind/prompt.js";
import { groundingOfTalk, groundingSet, type Memory, type Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import { isForeseen, retrievalFor, situationLine } from "../mind/situation.js";
import { recentIn } from "../mind/stream.js";
import { ModelFailure } from "../models/failure.js";
import { type Question, textOf } from "../models/question.js";
import type { NewCall } from "../store/tables/call.js";
import type { Unjudged } from "../store/tables/proposal.js";
import type { LoadedRequest } from "../store/tables/request.js";
import { answer, type Reply } from "./answer.js";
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
export type Draft = Pick<NewCall, "prompt" | "fixed" | "recall" | "answer" | "thinking" | "stop" | "decisions">;

/**
 * Recalls, and gives a function that composes the prompt: with every memory that is to be shown, or with only so many of
 * them. Given `upTo`, recall stops at that tick, as it did for a call that is repeated.
 */
export async function prepare(
  context: WorkerContext,
  meter: Meter,
  asking: Asking,
  cast: readonly Character[],
  settings: MindSettings,
  upTo?: number,
): Promise<(most?: number) => Prepared> {
  const situation = situationLine(asking, cast, settings);
  const [retrieval, lag] = [retrievalFor(asking, settings), settings.profile.recall_lag];
  const cue = { line: situation, foreseen: isForeseen(asking, settings), lag, retrieval, upTo };
  const { top, through, stream } = await remember(context, meter, asking, cue);
  const ranked = top.map(({ memory }) => memory);
  const recent = recentIn(stream, asking.tick, recentTicks(settings));
  return (most) => {
    const shown = shownFor(asking, recent, ranked, settings, most);
    const known = [...ranked, ...shown];
    const grounding = asking.topic.kind === "plan" ? groundingSet(asking, known) : groundingOfTalk(asking, known, cast);
    return {
      situation,
      top,
      through,
      grounding,
      shown,
      ...compose(asking, shown, cast, settings, meter.tuned === true),
    };
  };
}

/** Only the model can count its tokens. So while it finds the prompt too long, it is asked with one memory fewer. */
async function answerWithin(
  meter: Meter,
  showing: (most?: number) => Prepared,
  draft: Draft,
): Promise<[Prepared, Reply]> {
  const whole = showing();
  for (let prepared = whole; ; prepared = showing(prepared.shown.length - 1)) {
    const shown = prepared.shown.map(({ id }) => id);
    const dropped = whole.shown.map(({ id }) => id).filter((id) => !shown.includes(id));
    const top = whole.top.map(({ memory, ...terms }) => ({ id: memory.id, ...rounded(terms) }));
    draft.prompt = textOf(prepared.prompt);
    draft.fixed = fixedLength(prepared.prompt);
    draft.recall = { through: whole.through, shown, top, ...(dropped.length > 0 && { dropped }) };
    // A prompt that only just fits would have its answer cut off in mid-sentence.
    const room = shown.length > 0 ? prepared.prompt.limit : undefined;
    try {
      return [prepared, await answer({ ...meter, generate: (asked) => meter.generate({ ...asked, room }) }, prepared)];
    } catch (error) {
      if (!(error instanceof ModelFailure && error.failure === "prompt too long" && shown.length > 0)) throw error;
    }
  }
}

/** How much of a question's text comes before its situation: any examples, and in a scene the line with the persona. */
export function fixedLength(question: Question): number {
  const { raw, prompt } = question;
  const inScene = raw ? prompt.indexOf("\n", prompt.lastIndexOf("\n\n") + 2) + 1 : 0;
  return textOf(question).length - prompt.length + inScene;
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
  const cast = withGoal(await context.castAt(loaded.tick, loaded.cast_changes), asking);
  const [prepared, reply] = await answerWithin(meter, await prepare(context, meter, asking, cast, settings), draft);
  const { grounding, prompt, form } = prepared;
  const shown = prepared.shown.map(({ id }) => id);
  const { text, tokensIn, tokensOut, stop, thinking, decisions } = reply;
  Object.assign(draft, { answer: text, stop, thinking, decisions });

  const { limit, temperature, seed } = prompt;
  const { pin, adapter } = context.models.generator;
  const row = {
    villager: loaded.villager as string,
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
    prompt_sha256: hash("sha256", textOf(prompt)),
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
