import { type Choosing, choosePlan, type Decision } from "../mind/choose.js";
import type { Scorer } from "../mind/draw.js";
import type { Composed } from "../mind/prompt.js";
import type { Answer, Generator, Scored } from "../models/model.js";

/** A generator whose calls are timed, and stop when its job does. */
export interface Answering extends Pick<Generator, "pin"> {
  /** Whether it has an adapter. */
  tuned?: boolean;
  generate(question: Parameters<Generator["generate"]>[0]): Promise<Answer>;
  score(scoring: Parameters<Generator["score"]>[0]): Promise<Scored>;
}

export interface Reply extends Omit<Answer, "spent"> {
  /** For a plan that was chosen: each intention, with the options that came nearest. */
  decisions?: Decision[];
}

/** By the digest of the weights. */
const priors = new Map<string, Map<string, number>>();

/** Has the model write an answer, or choose one. `changes` replaces some of how it chooses. */
export async function answer(model: Answering, composed: Composed, changes: Partial<Choosing> = {}): Promise<Reply> {
  const { prompt, choosing } = composed;
  if (!choosing) return model.generate(prompt);

  const passes: Scored[] = [];
  const score: Scorer = async (text, endings, lead) => {
    const scored = await model.score({ ...prompt, prompt: text, endings, lead });
    passes.push(scored);
    return scored;
  };
  const known = priors.get(model.pin.digest) ?? new Map();
  priors.set(model.pin.digest, known);
  const tuned = model.tuned === true;
  const { answer: text, decisions } = await choosePlan({ score, tuned, priors: known }, { ...choosing, ...changes });
  const { tokensIn = 0, thinking = null, stop = "stop" } = passes[0] ?? {};
  const tokensOut = passes.reduce((sum, pass) => sum + pass.tokensOut, 0);
  return { text, decisions, tokensIn, tokensOut, thinking, stop };
}
