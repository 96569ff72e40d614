import type { SchemaObject } from "ajv";
import { findVerb, type Verb, type VerbTable } from "../../game/verbs.js";
import type { Menu, Offer } from "../menu.js";

export const AFTER_REASON = ": ";
const WORD = "[a-z]{1,12}";

/** The verb that need not be said twice running: the table's first that takes a cell and nothing else. */
export function walkOf(table: VerbTable): Verb | undefined {
  return table.find(({ args }) => Object.keys(args).length === 1 && Object.values(args)[0]?.type === "cell");
}

export function firstWord(text: string): string {
  return text.split(" ", 1)[0] ?? "";
}

/**
 * A server's grammar allows no spare whitespace inside a string. Every token costs time, so all that may be left out
 * is.
 */
export function narrowSchema(menu: Menu): SchemaObject {
  const reason = `${WORD}( ${WORD}){0,${menu.reasonWords - 1}}`;
  return { type: "string", pattern: `^${reason}${AFTER_REASON}${stepsFrom(menu.offers, false, 1, menu)}$` };
}

/** A pattern for every way to go on from this step. Offers that leave the same choices open share one tail. */
function stepsFrom(open: readonly Offer[], afterWalk: boolean, position: number, menu: Menu): string {
  const branches = new Map<string, { heads: string[]; next: Offer[]; walks: boolean }>();
  for (const offer of open) {
    const next = position < menu.steps ? openAfter(offer, open, position < menu.company) : [];
    const walks = offer.verb === walkOf(menu.verbs);
    const key = [walks, ...next.map(({ verb }) => verb.name)].join();
    const head = patternOf(offer, walks && afterWalk, menu.verbs);
    branches.set(key, { heads: [...(branches.get(key)?.heads ?? []), head], next, walks });
  }
  const tail = (next: Offer[], walks: boolean): string =>
    next.length > 0 ? ` ${stepsFrom(next, walks, position + 1, menu)}` : "";
  return either([...branches.values()].map(({ heads, next, walks }) => either(heads) + tail(next, walks)));
}

function openAfter(taken: Offer, open: readonly Offer[], companyStays: boolean): Offer[] {
  const bodiesInReach = companyStays && !taken.verb.moves;
  return open.filter((offer) => (bodiesInReach || !offer.namesBody) && !(offer === taken && offer.once));
}

function patternOf({ verb, options }: Offer, walksOn: boolean, table: VerbTable): string {
  const labels = Object.values(options).map((list) => list.map(({ label }) => label));
  const args = labels.map((list) => either(list.map((label) => label.replaceAll(".", "\\."))));
  const bare = walksOn && !labels.flat().some((label) => findVerb(table, firstWord(label)));
  return (bare ? args : [verb.name, ...args]).join(" ");
}

function either(patterns: readonly string[]): string {
  return patterns.length === 1 ? patterns.join() : `(${patterns.join("|")})`;
}
