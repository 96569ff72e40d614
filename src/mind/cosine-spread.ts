import { cosineWith, embeddingOf } from "./embedding.js";

/**
 * The range that the relevance term should span, to count about as much as recency and importance: 3 times a spread of
 * 0.2.
 */
const SAY = 0.6;
const FEWEST_MEMORIES = 10;
const TAIL = 0.02;

export interface CosineSpread {
  low: number;
  high: number;
  spread: number;
  relevance: number;
}

/**
 * The range of a question's cosines with the memories, without the outer 2% at each end, averaged over the questions.
 */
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
