import { argumentsOf, type Step, type Verb, type VerbTable } from "../game/verbs.js";
import { type Character, nameOf, type View } from "../game/view.js";

/** A step in a person's words: "hand Ander 5", "go pond" or "go 2,7". */
export function describeStep(step: Step, table: VerbTable, cast: readonly Character[], view: View): string {
  const words = argumentsOf(table, step).flatMap(({ argument, value }) => {
    if (value === undefined) return [];
    if (typeof value === "number" && argument.type === "body") return nameOf(cast, value);
    if (typeof value !== "object") return String(value);
    const place = Object.entries(view.places ?? {}).find(([, { x, y }]) => x === value.x && y === value.y);
    return place?.[0] ?? `${value.x},${value.y}`;
  });
  return [step.verb, ...words].join(" ");
}

/** A verb's arguments, as in "who: a body, grams: a number". */
export function describeArguments({ args }: Verb): string {
  const each = Object.entries(args).map(
    ([name, argument]) => `${name}: ${argument.type === "choice" ? `one of the ${argument.of}` : `a ${argument.type}`}`,
  );
  return each.join(", ") || "nothing";
}
