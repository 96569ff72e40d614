// What a view puts on offer: the verbs that may be used now, and the values that each argument can reach.
import { withoutNumber } from "../game/names.js";
import type { Argument, Value, Verb } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import { allowsAmount, binds, type Law } from "./rules.js";

/** What the names in an answer stand for. */
export interface Names {
  cast: readonly Character[];
  view: View;
}

/** A value that an argument can have, and the name that it goes by. */
export interface Named {
  label: string;
  value: Value;
}

/** A verb that can be used from where the character stands, with the values of each argument. No list is empty. */
export interface Offer {
  verb: Verb;
  values: Record<string, Named[]>;
}

const USUAL_AMOUNTS = [1, 2, 5];

/** Every value of this argument that has a name. */
export function valuesFor(argument: Argument, { cast, view }: Names): Named[] {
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

/** Those that neither the game nor the law has ruled out. */
export function offeredVerbs({ verbs, rules, horizon }: Law, { withdrawn }: View): Verb[] {
  return verbs.filter(
    ({ name, span }) =>
      span <= horizon && !withdrawn?.includes(name) && !rules.some((rule) => rule.times === 0 && binds(rule, name)),
  );
}

/** The values of one of a verb's arguments that need no walk, and that no rule forbids. */
export function inReach(verb: Verb, name: string, { rules }: Law, { cast, view }: Names): Named[] {
  const argument = verb.args[name] as Argument;
  if (argument.type === "number") {
    const binding = rules.filter((rule) => binds(rule, verb.name));
    return valuesFor(argument, { cast, view }).filter(({ value }) =>
      binding.every((rule) => allowsAmount(rule, name, Number(value))),
    );
  }
  const listed = view.reach?.[verb.name]?.[name];
  const inSight =
    argument.type === "body" ? view.sees.flatMap(({ id }) => cast.find((one) => one.id === id) ?? []) : [];
  return valuesFor(argument, { cast: inSight, view }).filter(
    ({ label, value }) => listed?.some((reached) => reached === value || reached === withoutNumber(label)) ?? true,
  );
}

export function offersFor(law: Law, names: Names): Offer[] {
  return offeredVerbs(law, names.view).flatMap((verb) => {
    const values = Object.keys(verb.args).map((name) => [name, inReach(verb, name, law, names)] as const);
    return values.every(([, list]) => list.length > 0) ? { verb, values: Object.fromEntries(values) } : [];
  });
}
