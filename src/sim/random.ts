/** Mulberry32. Its whole state is one integer, so it is saved with the rest of the world. */
export interface Rng {
  state: number;
}

/** Each part of the founding has its own stream, so that a longer cast list does not move the ponds. */
const STREAMS = { ground: 1, homes: 2, cast: 3, life: 4 } as const;

export function rngFor(seed: number, stream: keyof typeof STREAMS): Rng {
  return { state: Math.imul(seed, 0x9e3779b1) ^ Math.imul(STREAMS[stream], 0x85ebca6b) };
}

/** A whole number from 0 up to, but not including, `limit`. */
export function below(dice: Rng, limit: number): number {
  dice.state = (dice.state + 0x6d2b79f5) | 0;
  let bits = Math.imul(dice.state ^ (dice.state >>> 15), dice.state | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 0x1_0000_0000) * limit);
}

/** A whole number from `least` to `most`, both included. */
export function between(dice: Rng, least: number, most: number): number {
  return least + below(dice, most - least + 1);
}

/** One of `items`, which must not be empty. */
export function pick<T>(dice: Rng, items: readonly T[]): T {
  return items[below(dice, items.length)] as T;
}

export function shuffled<T>(dice: Rng, items: readonly T[]): T[] {
  const left = [...items];
  return items.flatMap(() => left.splice(below(dice, left.length), 1));
}
