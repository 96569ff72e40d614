import { type Phrases, phrase } from "./phrases.js";
import type { BodyId, Cell } from "./verbs.js";

export interface Character {
  /** A whole number from 1. Memories and rows belong to the id, so never give it to another character. */
  id: BodyId;
  /** It may change, and others may have it too. */
  name: string;
  /** Who the character is, in up to 4,000 characters of prose. */
  persona: string;
  /**
   * What it is trying to bring about, such as "bring Marta the cellar key": one line of up to 300 characters. Every plan
   * and line that is asked for from now on sees it. Leave it out, or empty, for none.
   */
  goal?: string;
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
  /** What it knows of itself and its surroundings, such as `{ food: "low", coins: 3, armed: false }`. */
  facts?: Readonly<Record<string, string | number | boolean>>;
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

/** Whoever talks to a character from the page. They are in no cast, and no character can have this id. */
export const VISITOR: BodyId = 0;

export function nameOf(cast: readonly Character[], id: BodyId): string {
  if (id === VISITOR) return "Visitor";
  return cast.find((character) => character.id === id)?.name ?? `body ${id}`;
}

/** The characters whom the view's routes lead to. */
export function bodiesOnRoutes({ routes = [] }: View): BodyId[] {
  return routes.flatMap(({ to }) => (typeof to === "number" ? to : []));
}

/** Those in sight, and those whom a route leads to. */
export function bodiesIn(view: View): BodyId[] {
  return [...view.sees.map(({ id }) => id), ...bodiesOnRoutes(view)];
}

/** A view's facts in words. An engine's 0.30000001192 is no clearer to a model than 0.3, and takes far longer to read. */
export function factsOf({ facts = {} }: View, phrases?: Phrases): Record<string, string> {
  const worded = (value: string | number | boolean): string => {
    if (typeof value === "boolean") return phrase(phrases, value ? "yes" : "no");
    if (typeof value === "string" || Number.isInteger(value)) return String(value);
    return String(Number(Math.abs(value) < 1 ? value.toPrecision(2) : value.toFixed(2)));
  };
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, worded(value)]));
}
