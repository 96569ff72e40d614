/** A vector with its length. Memories of the same text share one. */
export interface Embedding {
  values: Float32Array;
  norm: number;
}

export function embeddingOf(values: Float32Array): Embedding {
  return { values, norm: Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) };
}

/** The question's cosine with each of the others. */
export function cosines(question: Embedding, others: readonly Embedding[]): Float64Array {
  const width = question.values.length;
  const vectors = others.map(({ values }) => values);
  const odd = vectors.find(({ length }) => length !== width);
  if (odd) throw new Error(`a vector of ${width} numbers cannot be compared with one of ${odd.length}`);
  return dots(Float64Array.from(question.values), vectors).map((dot, index) => {
    const norms = question.norm * (others[index] as Embedding).norm;
    return norms === 0 ? 0 : dot / norms;
  });
}

/** Plain sums in float64, so every machine gets the same digits. Four at a time let the processor overlap them. */
function dots(question: Float64Array, vectors: readonly Float32Array[]): Float64Array {
  const sums = new Float64Array(vectors.length + 3);
  for (let at = 0; at < vectors.length; at += 4) {
    // Not destructured, or V8 would not keep them in registers.
    const a = vectors[at] as Float32Array;
    const b = vectors[at + 1] ?? a;
    const c = vectors[at + 2] ?? a;
    const d = vectors[at + 3] ?? a;
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let i = 0; i < question.length; i++) {
      const asked = question[i] as number;
      sumA += asked * (a[i] as number);
      sumB += asked * (b[i] as number);
      sumC += asked * (c[i] as number);
      sumD += asked * (d[i] as number);
    }
    sums.set([sumA, sumB, sumC, sumD], at);
  }
  return sums.subarray(0, vectors.length);
}
