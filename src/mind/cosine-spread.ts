import { cosineWith, embeddingOf } from "./embedding.js";

/** What a weight of 3 gives a spread of 0.2: a say in the score about equal to age's and weight's. */
const SAY = 0.6;
const FEWEST_MEMORIES = 10;
const TAIL = 0.02;

export interface CosineSpread {
  low: number;
  high: number;
  spread: number;
  relevance: number;
}

/** The band that a question's cosines fall in, less its two tails, as a mean over the questions. */
export function cosineSpread(
  questions: readonly Float32Array[],
  memories: readonly Float32Array[],
): CosineSpread | undefined {
  if (questions.length === 0 || memories.length < FEWEST_MEMORIES) return undefined;
  const embeddings = memories.map(embeddingOf);
  const cut = Math.floor(TAIL * memories.length);
  let [low, high] = [0, 0];
  for (const cosine of questions.map(embeddingOf).map(cosineWith)) {
    const sorted = Float64Array.from(embeddings, (memory) => Math.max(0, cosine(memory))).sort();
    low += (sorted.at(cut) as number) / questions.length;
    high += (sorted.at(-1 - cut) as number) / questions.length;
  }
  return high > low ? { low, high, spread: high - low, relevance: SAY / (high - low) } : undefined;
}
