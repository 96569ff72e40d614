import type { BodyId } from "../game/verbs.js";
import { bodiesIn, type Character } from "../game/view.js";
import type { NewMemory } from "../game/world.js";
import type { Asking } from "../law/request.js";
import { bodiesNamed } from "../law/words.js";
import { cosineWith, type Embedding } from "./embedding.js";

export interface Memory {
  id: number;
  tick: number;
  kind: NewMemory["kind"];
  text: string;
  weight: number;
  about: readonly BodyId[];
}

export interface Retrieval {
  half_life: number;
  recency: number;
  importance: number;
  relevance: number;
  k: number;
  /** Multiplies the three terms and ignores the weights, for comparison. One term near 0 then rules a memory out. */
  product?: boolean;
}

export interface Scored {
  memory: Memory;
  recency: number;
  importance: number;
  relevance: number;
  score: number;
}

/** One character's memories that share a text, and so a vector. Oldest first. */
export interface MemoryGroup {
  embedding: Embedding;
  memories: Memory[];
  /**
   * The highest weight and the latest tick among them. They bound the group's best score, so most groups can be
   * skipped.
   */
  heaviest: number;
  newest: number;
}

/**
 * The k memories that come to mind at `now`, best first, ties by id. The result is exact: a memory is skipped only
 * if its highest possible score is too low.
 */
export function recall(
  stream: readonly MemoryGroup[],
  question: Embedding,
  now: number,
  retrieval: Retrieval,
): Scored[] {
  const top: Scored[] = [];
  const recencyAt = (tick: number): number => 0.5 ** ((now - tick) / retrieval.half_life);
  const bar = (): number => top[retrieval.k - 1]?.score ?? -Infinity;
  const cosine = cosineWith(question);
  for (const { embedding, memories, heaviest, newest } of stream) {
    const relevance = Math.max(0, cosine(embedding));
    if (newest <= now && scoreOf(recencyAt(newest), heaviest / 10, relevance, retrieval) < bar()) continue;
    for (let i = memories.length - 1; i >= 0; i--) {
      const memory = memories[i] as Memory;
      if (memory.tick > now) throw new Error(`memory ${memory.id} is of tick ${memory.tick}, after tick ${now}`);
      const recency = recencyAt(memory.tick);
      if (scoreOf(recency, heaviest / 10, relevance, retrieval) < bar()) break;
      const importance = memory.weight / 10;
      const score = scoreOf(recency, importance, relevance, retrieval);
      if (score >= bar()) rank(top, { memory, recency, importance, relevance, score }, retrieval.k);
    }
  }
  return top;
}

function scoreOf(recency: number, importance: number, relevance: number, weights: Retrieval): number {
  if (weights.product) return recency * importance * relevance;
  return weights.recency * recency + weights.importance * importance + weights.relevance * relevance;
}

function rank(top: Scored[], entry: Scored, k: number): void {
  const ahead = top.findLastIndex(
    ({ score, memory }) => score > entry.score || (score === entry.score && memory.id < entry.memory.id),
  );
  top.splice(ahead + 1, 0, entry);
  if (top.length > k) top.pop();
}

/** Whom an answer may name: the character, its company, whoever it has a route to, and whoever these memories are about. */
export function groundingSet(asking: Asking, memories: readonly Memory[]): BodyId[] {
  const { self, view } = asking;
  const bodies = [self, ...companyOf(asking), ...bodiesIn(view), ...memories.flatMap(({ about }) => about)];
  return [...new Set(bodies)].sort((a, b) => a - b);
}

/** Talk may also name whoever the character's own description, its memories or the words put to it name. */
export function groundingOfTalk(asking: Asking, memories: readonly Memory[], cast: readonly Character[]): BodyId[] {
  const { topic, self, view } = asking;
  const { persona, goal } = cast.find(({ id }) => id === self) ?? {};
  const texts = [persona, goal, ...Object.entries(view.facts ?? {}).flat(), ...memories.map(({ text }) => text)];
  const named = bodiesNamed([...texts, topic.kind === "line" ? topic.after : ""].join("\n"), cast);
  return [...new Set([...groundingSet(asking, memories), ...named])].sort((a, b) => a - b);
}

/** Who is on a character's mind: those in sight, or the one whom it speaks to or thinks of. */
export function companyOf({ topic, view }: Asking): BodyId[] {
  if (topic.kind === "plan") return view.sees.map(({ id }) => id);
  return topic.kind === "line" ? [topic.hearer] : [topic.of ?? []].flat();
}
