/** A vector with its length. Memories of the same text share one. */
export interface Embedding {
  values: Float32Array;
  norm: number;
}

export function embeddingOf(values: Float32Array): Embedding {
  return { values, norm: Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) };
}

/** Stands for a text that could not be embedded. Its cosine with anything is 0. */
export const NO_EMBEDDING: Embedding = embeddingOf(new Float32Array());

/** Returns a function that gives the cosine between the question and another vector. */
export function cosineWith(question: Embedding): (other: Embedding) => number {
  // V8 reads a plain array with fewer checks than a typed one.
  const asked = Array.from(question.values);
  return ({ values, norm }) => {
    const norms = question.norm * norm;
    if (norms === 0) return 0;
    if (values.length !== asked.length)
      throw new Error(`a vector of ${asked.length} numbers cannot be compared with one of ${values.length}`);
    return dot(asked, values) / norms;
  };
}

/**
 * Sums in float64 and in a fixed order, so that every machine gets the same digits. The loop is unrolled eight times
 * for speed.
 */
function dot(a: number[], b: Float32Array): number {
  let sum = 0;
  let i = 0;
  for (; i + 8 <= a.length; i += 8) sum += four(a, b, i) + four(a, b, i + 4);
  for (; i < a.length; i++) sum += term(a, b, i);
  return sum;
}

function four(a: number[], b: Float32Array, i: number): number {
  return term(a, b, i) + term(a, b, i + 1) + term(a, b, i + 2) + term(a, b, i + 3);
}

function term(a: number[], b: Float32Array, i: number): number {
  return (a[i] as number) * (b[i] as number);
}
