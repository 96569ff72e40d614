import type { LlamaModel } from "node-llama-cpp";

const LONGEST_TOKENS = 2048;
/** The library adds a first and a last token, and keeps one place empty. */
const RESERVED_TOKENS = 3;

export type Embed = (texts: readonly string[], signal: AbortSignal) => Promise<number[][]>;

/** Embeds as Ollama does: a text that is too long loses its end, and each vector has length 1. */
export async function openEmbedding(model: LlamaModel): Promise<Embed> {
  const size = Math.min(model.trainContextSize, LONGEST_TOKENS);
  // An encoder must read a text in one batch.
  const context = await model.createEmbeddingContext({
    contextSize: size,
    batchSize: size,
    threads: model.llama.maxThreads,
  });
  return async (texts, signal) => {
    const rows: number[][] = [];
    for (const text of texts) {
      signal.throwIfAborted();
      const tokens = model.tokenize(text, false).slice(0, size - RESERVED_TOKENS);
      // The library gives no vector for no tokens.
      const { vector } = await context.getEmbeddingFor(tokens.length > 0 ? tokens : ".");
      const length = Math.hypot(...vector);
      rows.push(vector.map((value) => value / length));
    }
    return rows;
  };
}
