import type { VerbTable } from "./verbs.js";
import type { World } from "./world.js";

/** A named rule. With `verb` it binds only that verb's steps, and every clause that it has must hold. */
export interface Rule {
  name: string;
  verb?: string;
  /** The step may not name the character whose plan it is. */
  not_self?: boolean;
  /** The number argument that `above` and `at_most` bound. */
  arg?: string;
  above?: number;
  at_most?: number;
  /** How many such steps one plan may hold. */
  times?: number;
}

/** What a game brings. */
export interface Game<Own extends World, Founded = null> {
  /** A stored world opens only under the name that founded it. */
  game: string;
  verbs: VerbTable;
  rules?: readonly Rule[];
  /** `saved` is the last `snapshot()`, or undefined in a new world. */
  world(saved: unknown, founded: Founded): Own;
  /**
   * For a game that replays: the version of its rules, and the settings that it is a function of.
   * Those settings, the verbs, the rules and the caps may then never change under a stored world.
   */
  replays?: { version: number; foundedOn(stored: Founded | undefined): Founded };
}
