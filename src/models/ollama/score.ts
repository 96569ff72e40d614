// Ollama cannot be asked how likely a given text is. But a schema can force it to write that text, and it reports the
// log-probability that the model itself gave each token, with the likeliest others in its place.
import { z } from "zod";
import type { Bound, Scoring } from "../model.js";
import type { Question } from "../question.js";

/** The most that Ollama gives. */
export const TOP_LOGPROBS = 20;

const logProb = z.object({ token: z.string(), logprob: z.number() });
export type LogProb = z.infer<typeof logProb>;
export const logProbs = z.array(logProb.extend({ top_logprobs: z.array(logProb).catch([]) }));

/** Holds the model to the leading ending or, with no lead, lets it take whichever it likes best. */
export function forcing(scoring: Scoring): Question {
  const { endings, lead } = scoring;
  const allowed = endings.filter((_, index) => index === (lead ?? index));
  return {
    ...scoring,
    schema: { type: "string", enum: allowed.map((ending) => JSON.parse(ending)) },
    // No token is shorter than a byte.
    limit: Math.max(...allowed.map((ending) => Buffer.byteLength(ending))),
    temperature: 0,
    thinking: 0,
  };
}

/** What the tokens of one written ending say of any ending. */
export function boundOf(ending: string, written: z.infer<typeof logProbs>): Bound {
  let [rest, sum] = [ending, 0];
  for (const { token, logprob, top_logprobs } of written) {
    if (rest === "") break;
    if (!rest.startsWith(token)) return { logProb: sum + logProbOfStart(rest, top_logprobs), exact: false };
    rest = rest.slice(token.length);
    sum += logprob;
  }
  return { logProb: sum, exact: rest === "" };
}

/** How likely the model is to begin this text. A token that is not among the likeliest is no likelier than the last of them. */
export function logProbOfStart(text: string, likeliest: readonly LogProb[]): number {
  const starts = likeliest.filter(({ token }) => text.startsWith(token) && (token.trim() !== "" || token === text));
  const least = Math.min(0, ...likeliest.map(({ logprob }) => logprob));
  return Math.max(least, ...starts.map(({ logprob }) => logprob));
}
