import { argumentsOf, findVerb, type Step, type Verb, type VerbTable, written } from "../game/verbs.js";
import { type Character, nameOf, type View } from "../game/view.js";
import { sentenceOf } from "./sentence.js";

/** A step in short: "hand Ander 5", "go pond" or "go 2,7". */
export function describeStep(step: Step, table: VerbTable, cast: readonly Character[], view: View): string {
  return [step.verb, ...Object.values(labelsOf(step, table, cast, view))].join(" ");
}

/** A step as a sentence with no subject: "gives Ander some food". */
export function stepSentence(step: Step, table: VerbTable, cast: readonly Character[], view: View): string {
  const verb = findVerb(table, step.verb);
  if (!verb) return step.verb;
  const labels = labelsOf(step, table, cast, view);
  const unnamed = Object.entries(step.args).flatMap(([name, value]) =>
    typeof value === "object" && labels[name] === written(value) ? name : [],
  );
  // A cell on the way to somebody is called by their name.
  for (const name of unnamed) {
    const route = view.routes?.find(({ via }) =>
      via.some((stop) => typeof stop === "object" && written(stop) === labels[name]),
    );
    if (typeof route?.to === "number") labels[name] = nameOf(cast, route.to);
  }
  return sentenceOf(verb, labels, unnamed);
}

/** Each argument's value, by the name that it goes by. */
export function labelsOf(step: Step, table: VerbTable, cast: readonly Character[], view: View): Record<string, string> {
  const labels = argumentsOf(table, step).flatMap(({ name, argument, value }) => {
    if (value === undefined) return [];
    if (typeof value === "number" && argument.type === "body") return [[name, nameOf(cast, value)]];
    if (typeof value !== "object") return [[name, String(value)]];
    const place = Object.entries(view.places ?? {}).find(([, cell]) => written(cell) === written(value));
    return [[name, place?.[0] ?? written(value)]];
  });
  return Object.fromEntries(labels);
}

/** A verb's arguments, as in "who: a body, grams: a number". */
export function describeArguments({ args }: Verb): string {
  const each = Object.entries(args).map(
    ([name, argument]) => `${name}: ${argument.type === "choice" ? `one of the ${argument.of}` : `a ${argument.type}`}`,
  );
  return each.join(", ") || "nothing";
}
