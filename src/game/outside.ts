import type { BodyId } from "./verbs.js";
import { type Character, nameOf } from "./view.js";
import type { NewMemory } from "./world.js";

/**
 * Something that a person does to a world, and that neither the game nor the model would do again. It is taken in at a
 * boundary and stored with that tick, so that a replay can do the same.
 */
export type OutsideAct =
  { kind: "memory"; memory: NewMemory } | { kind: "visit"; hearer: BodyId; words: string } | ({ kind: "edit" } & Edit);

/** A change that a game's settings ask of its stored world. */
export interface Edit {
  /** For the log. */
  summary: string;
  /** The JSON that the world's `edit` is given. */
  change: unknown;
}

export interface RecordedAct {
  tick: number;
  act: OutsideAct;
}

/** A memory to plant in a character. */
export interface Telling {
  character: BodyId;
  /** One line of at most 500 characters. */
  text: string;
  /** From 1 to 10. Default 9, which puts it in the next prompt. */
  weight?: number;
  /** Default: the others whom the text names. */
  about?: readonly BodyId[];
}

export function describeAct(act: OutsideAct, cast: readonly Character[]): string {
  if (act.kind === "edit") return act.summary;
  if (act.kind === "visit") return `a visitor tells ${nameOf(cast, act.hearer)} "${act.words}"`;
  return `${nameOf(cast, act.memory.character)} now remembers "${act.memory.text}"`;
}
