import type { Edit } from "./outside.js";
import type { Phrases } from "./phrases.js";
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

/** What messages call a character, such as `{ one: "villager", many: "villagers" }`. */
export interface Noun {
  one: string;
  many: string;
}

/** Rewrites a memory for a prompt. `as` replaces what the regular expression `match` matches. An empty result is left out. */
export interface Rewording {
  match: string;
  as: string;
}

/** The text that memories are searched with. Word it as the game words its memories, so that the right ones match. */
export interface Cues {
  /** When nobody is in sight. */
  alone: string;
  /** Follows the name of somebody in sight. */
  near: string;
  /** Follows their distance. */
  away: string;
  /** Chooses the memories to reflect on. */
  reflection: string;
}

/** A game's own words for its prompts. A game needs none, if it words its memories as a person would. */
export interface Wording {
  cues?: Cues;
  memories?: readonly Rewording[];
  /** The fixed words of a scene, in the game's own language. */
  scene?: Phrases;
}

/** Everything that a game hands to the planner. */
export interface Game<Own extends World, Founded = null> {
  /** The game's name. A stored world opens only under the name that it was created with. */
  game: string;
  verbs: VerbTable;
  rules?: readonly Rule[];
  /** Default: character, characters. */
  noun?: Noun;
  wording?: Wording;
  /**
   * Makes the world. `saved` is the last `snapshot()`, or undefined in a new one. `founded` is what `foundedOn` gave.
   */
  world(saved: unknown, founded: Founded): Own;
  /**
   * Locks a stored world to the settings that it was created with, so that no edit can make it replay differently.
   * `version` is that of the game's code: raise it when a tick's outcome changes. `foundedOn` gives the game's own
   * settings, such as a seed. Those, the verbs, the rules and the caps may then never change under that world.
   * A setting that may change is kept as it was by `foundedOn`, and `editFor` says what the world must do to follow it.
   * That is asked as each run begins, and done at its first boundary.
   */
  replays?: {
    version: number;
    foundedOn(stored: Founded | undefined): Founded;
    editFor?(world: Own): Edit | undefined;
  };
}
