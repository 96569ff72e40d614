/** One line of play. The first begins with the world, and each load or new game begins another. */
export interface History {
  /** Counted from 1. */
  id: number;
  /** The history that it branches from, and the slot that was loaded. Both are null in a new game. */
  parent: number | null;
  slot: string | null;
  from_tick: number;
}

export const FIRST_HISTORY: History = { id: 1, parent: null, slot: null, from_tick: 0 };

/** Such as `history 3, from the slot "inn" at tick 120 of history 1`. */
export function describeHistory({ id, parent, slot, from_tick }: History): string {
  const origin = slot === null ? "a new game" : `from the slot "${slot}" at tick ${from_tick} of history ${parent}`;
  return `history ${id}, ${origin}`;
}
