import type { BodyId, Cell } from "./verbs.js";

export interface Character {
  /** A whole number from 1. It stays paired with the name for as long as the world lasts. */
  id: BodyId;
  name: string;
  /** Who the character is, in prose, for the prompt. */
  persona: string;
}

/** Another character in sight. */
export interface Seen {
  id: BodyId;
  at?: Cell;
  /** In cells. */
  distance?: number;
  /** A word or two on how the body looks, for the prompt. */
  note?: string;
}

/** The way to somebody or something that is out of reach. An option that needs them begins with this walk. */
export interface Route {
  /** A character's id, or the name of a place or of a set's member. */
  to: BodyId | string;
  /** Each stop on the way, as the game's walk takes it: a place's name, a cell or a set's member. */
  via: readonly (string | Cell)[];
}

/** What a character sees and can reach at one boundary. It is plain data, stored with the request. */
export interface View {
  /** The character's own cell. */
  at?: Cell;
  /** Nearest first. */
  sees: readonly Seen[];
  /** Words for the prompt's template, such as `{ food: "low" }`. */
  facts?: Readonly<Record<string, string>>;
  /** Cells that have a name, such as `home`. Each must be one that the character can get to. */
  places?: Readonly<Record<string, Cell>>;
  /** The members of each set that a `choice` argument names. */
  sets?: Readonly<Record<string, readonly string[]>>;
  /**
   * By verb and argument, the bodies, place names or set members that would pass reach now.
   * An argument that is not listed here may take any value in the view.
   */
  reach?: Readonly<Record<string, Readonly<Record<string, readonly (BodyId | string)[]>>>>;
  routes?: readonly Route[];
  /** The verbs that are not to be offered now. */
  withdrawn?: readonly string[];
}

export function nameOf(cast: readonly Character[], id: BodyId): string {
  return cast.find((character) => character.id === id)?.name ?? `body ${id}`;
}

/** The characters whom the view's routes lead to. */
export function bodiesOnRoutes({ routes = [] }: View): BodyId[] {
  return routes.flatMap(({ to }) => (typeof to === "number" ? to : []));
}
