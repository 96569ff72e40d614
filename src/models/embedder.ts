import type { Choice } from "./choices.js";
import { ModelFailure } from "./failure.js";
import type { Embedder, Pin } from "./model.js";

/** One call to a back end's embedding model. */
export type EmbedCall = (input: string[], signal: AbortSignal) => Promise<{ rows: number[][]; loadMs: number }>;

/** Wraps a back end's call: adds the prefixes that the model was trained with, and validates the vectors. */
export function checkedEmbedder(pin: Pin, choice: Choice, call: EmbedCall): Embedder {
  let knownWidth: number | undefined;
  return {
    pin,
    async embed(texts, signal) {
      if (texts.length === 0) return { vectors: [], loadMs: 0 };
      const input = texts.map(
        ({ text, purpose }) => (choice.prefixes?.[purpose] ?? "") + (choice.lower_case ? text.toLowerCase() : text),
      );
      const { rows, loadMs } = await call(input, signal);
      const vectors = rows.map((row) => Float32Array.from(row));
      const width = knownWidth ?? vectors[0]?.length ?? 0;
      const flaw = flawIn(vectors, texts.length, width);
      if (flaw) throw new ModelFailure("broken reply", `${pin.name} gave ${flaw}`);
      knownWidth = width;
      return { vectors, loadMs };
    },
  };
}

function flawIn(vectors: readonly Float32Array[], count: number, width: number): string | undefined {
  if (vectors.length !== count) return `${vectors.length} vectors for ${count} texts`;
  if (width === 0) return "an empty vector";
  const odd = vectors.find((vector) => vector.length !== width);
  if (odd) return `a vector ${odd.length} wide, where the model's are ${width}`;
  if (!vectors.every((vector) => vector.every(Number.isFinite))) return "a vector with a number that is not finite";
  return undefined;
}
