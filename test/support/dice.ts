import { createHash } from "node:crypto";

/** Numbers from 0 up to 1, the same on every run. FAULT_SEED gives others. */
export function seeded(purpose: string): () => number {
  let rolls = 0;
  return () =>
    createHash("sha256")
      .update(`${process.env.FAULT_SEED ?? 0} ${purpose} ${rolls++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
}
