import type { Embedding } from "./embedding.js";
import type { Memory, MemoryGroup } from "./recall.js";

/** One character's memories, grouped by text so that recall takes each cosine once. */
export interface Stream {
  /** Oldest first. */
  all: Memory[];
  byText: Map<string, MemoryGroup>;
  /** Known, but not yet scored: their vectors are missing, or their tick has not come. Oldest first. */
  waiting: Memory[];
  /** The tick of the newest memory in `byText`. */
  through: number;
}

/** A game may add 10,000 memories a tick, and each recent one is looked at for every prompt. */
const MOST_RECENT = 500;

export function emptyStream(): Stream {
  return { all: [], byText: new Map(), waiting: [], through: 0 };
}

/**
 * Makes the waiting memories up to `now` searchable. It stops at the first with no vector, which could not be scored
 * fairly.
 */
export function takeIn(stream: Stream, now: number, vectorOf: (text: string) => Embedding | undefined): void {
  let taken = 0;
  for (const memory of stream.waiting) {
    const embedding = vectorOf(memory.text);
    if (memory.tick > now || !embedding) break;
    const group = stream.byText.get(memory.text) ?? { embedding, memories: [], heaviest: 0, newest: 0 };
    group.memories.push(memory);
    group.heaviest = Math.max(group.heaviest, memory.weight);
    group.newest = memory.tick;
    stream.byText.set(memory.text, group);
    stream.through = memory.tick;
    taken++;
  }
  stream.waiting.splice(0, taken);
}

/** The stream as it stood at `now`, which is earlier than its newest memory when an old request is retried. */
export function groupsAt(stream: Stream, now: number): MemoryGroup[] {
  const all = [...stream.byText.values()];
  if (stream.through <= now) return all;
  return all
    .map((group) => ({ ...group, memories: group.memories.filter(({ tick }) => tick <= now) }))
    .filter(({ memories }) => memories.length > 0);
}

export function append(stream: Stream, memories: readonly Memory[]): void {
  stream.all.push(...memories);
  stream.waiting.push(...memories);
}

/** The memories of the `ticks` up to `now`, embedded or not, newest first. */
export function recentIn({ all }: Stream, now: number, ticks: number): Memory[] {
  const end = all.findLastIndex(({ tick }) => tick <= now) + 1;
  const start = all.findLastIndex(({ tick }) => tick < now - ticks) + 1;
  return all.slice(Math.max(start, end - MOST_RECENT), end).reverse();
}
