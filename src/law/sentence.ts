import type { Argument, Verb } from "../game/verbs.js";

/** What a `does` with no placeholder may call an argument of each type, as in "greets somebody". */
const STAND_INS: Record<Argument["type"], string> = {
  body: "somebody|someone|an? (?:body|person|character)",
  cell: "somewhere|an? (?:cell|place)",
  choice: "something|an? (?:item|thing)",
  number: "",
};

/**
 * What a character does in a step, such as "gives Marta the key". `labels` holds each argument's value in words.
 * A person, place or thing that `does` has no placeholder for takes the place of its stand-in, or else goes at the end.
 * The labels of the `bare` arguments take no article.
 */
export function sentenceOf(verb: Verb, labels: Readonly<Record<string, string>>, bare: readonly string[] = []): string {
  let pattern = (verb.sentence ?? verb.does).replace(/\.$/, "");
  let hasObject = false;
  const unplaced: [name: string, type: Argument["type"]][] = [];
  for (const [name, { type }] of Object.entries(verb.args)) {
    if (type === "number") continue;
    const standIn = new RegExp(`\\b(?:an? ${name}|${STAND_INS[type]})\\b`);
    if (!places(verb, name)) pattern = pattern.replace(standIn, phrase(name, type));
    if (pattern.includes(`{${name}}`)) hasObject ||= type === "choice";
    else unplaced.push([name, type]);
  }
  for (const [name, type] of unplaced) {
    const to = type === "cell" ? !/ (to|into|for|towards?|at)$/.test(pattern) : type === "body" && hasObject;
    pattern += `${to ? " to" : ""} ${phrase(name, type)}`;
  }
  for (const name of bare) pattern = pattern.replaceAll(`the {${name}}`, `{${name}}`);
  return pattern.replace(/\{(\w+)\}/g, (_, name: string) => labels[name] ?? "").replace(/ to the home$/, " home");
}

/** Whether the verb's `does` has a placeholder for this argument. */
export function places({ does, sentence = does }: Verb, argument: string): boolean {
  return sentence.includes(`{${argument}}`);
}

function phrase(name: string, type: Argument["type"]): string {
  return type === "body" ? `{${name}}` : `the {${name}}`;
}
