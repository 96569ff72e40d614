import type { Argument, Value, Verb, VerbTable } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import { allowsAmount, binds, type Law } from "./rules.js";

/** What the names in an answer stand for. */
export interface Names {
  cast: readonly Character[];
  view: View;
}

/** A value that an argument can have, and the name that it goes by. */
export interface Option {
  label: string;
  value: Value;
}

export interface Offer {
  verb: Verb;
  /** By argument. No list is empty. */
  options: Record<string, Option[]>;
  namesBody: boolean;
  /** A rule limits how often the verb comes in a plan. */
  once: boolean;
}

/** How a profile narrows the request's schema. Every check still runs on the answer. */
export interface Narrowing {
  steps: number;
  /** How many steps into a plan a body may be named. By a later step, that character has usually walked away. */
  company: number;
  reasonWords: number;
}

/** What one character may be offered: only steps that could pass the checks now. */
export interface Menu extends Narrowing {
  offers: Offer[];
  /** The whole table, on offer or not. */
  verbs: VerbTable;
}

const USUAL_AMOUNTS = [1, 2, 5];

/** Every value of this argument that has a name. */
export function optionsFor(argument: Argument, { cast, view }: Names): Option[] {
  switch (argument.type) {
    case "body":
      return cast.map(({ id, name }) => ({ label: name, value: id }));
    case "cell":
      return Object.entries(view.places ?? {}).map(([label, value]) => ({ label, value }));
    case "choice":
      return (view.sets?.[argument.of] ?? []).map((label) => ({ label, value: label }));
    case "number":
      return (argument.offer ?? USUAL_AMOUNTS).map((value) => ({ label: String(value), value }));
  }
}

export function menuFor(law: Law, { cast, view }: Names, narrowing: Narrowing): Menu {
  const inSight = view.sees.flatMap(({ id }) => cast.find((character) => character.id === id) ?? []);
  const offers = law.verbs.flatMap((verb) => offerOf(verb, law, { cast: inSight, view }) ?? []);
  const longest = Math.max(1, ...offers.map(({ verb }) => verb.span));
  return {
    ...narrowing,
    offers,
    verbs: law.verbs,
    steps: Math.min(narrowing.steps, law.length, Math.floor(law.horizon / longest)),
  };
}

function offerOf(verb: Verb, law: Law, names: Names): Offer | undefined {
  const rules = law.rules.filter((rule) => binds(rule, verb.name));
  if (verb.span > law.horizon || rules.some((rule) => rule.times === 0)) return undefined;
  const options: Offer["options"] = {};
  for (const [name, argument] of Object.entries(verb.args)) {
    const inReach = names.view.reach?.[verb.name]?.[name];
    const passes = ({ label, value }: Option): boolean =>
      argument.type === "number"
        ? rules.every((rule) => allowsAmount(rule, name, Number(value)))
        : (inReach?.some((reached) => reached === value || reached === label) ?? true);
    options[name] = optionsFor(argument, names).filter(passes);
    if (options[name].length === 0) return undefined;
  }
  const namesBody = Object.values(verb.args).some(({ type }) => type === "body");
  return { verb, options, namesBody, once: rules.some((rule) => rule.times !== undefined) };
}
