import type { Importance } from "./config.js";

/** What a memory is of, as far as its weight goes. */
export interface Occasion {
  act: keyof Importance["base"];
  /** Parcels or mouthfuls. */
  size: number;
  first: boolean;
  /** The act was done to the villager who remembers it. */
  named: boolean;
}

export function weigh(importance: Importance, { act, size, first, named }: Occasion): number {
  const sum =
    importance.base[act] +
    Math.min(importance.size.most, Math.floor(size / importance.size.every)) +
    (first ? importance.first : 0) +
    (named ? importance.named : 0);
  return Math.max(1, Math.min(10, sum));
}
