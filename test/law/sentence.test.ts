import { expect, it } from "vitest";
import type { Argument } from "../../src/game/verbs.js";
import { stepSentence } from "../../src/law/describe.js";
import { sentenceOf } from "../../src/law/sentence.js";
import { INN_CAST, INN_VERBS, INN_VIEW, YARD } from "../support/inn.js";

const ARGUMENTS: Record<string, Argument> = {
  who: { type: "body" },
  where: { type: "cell" },
  item: { type: "choice", of: "bag" },
  door: { type: "choice", of: "doors" },
  coins: { type: "number" },
};
const LABELS = { who: "Marta", where: "mill", item: "key", door: "oak door", coins: "3" };

function sentence(does: string, names: string, labels: object = {}, more: object = {}): string {
  const args = Object.fromEntries(Object.entries(ARGUMENTS).filter(([name]) => names.split(" ").includes(name)));
  return sentenceOf({ name: "act", span: 1, does, args, ...more }, { ...LABELS, ...labels });
}

it.each([
  ["gives {who} the {item}", "who item", "gives Marta the key"],
  ["pays {who} {coins} coins.", "who coins", "pays Marta 3 coins"],
  ["looks {who} up, then looks {who} down", "who", "looks Marta up, then looks Marta down"],
  ["waits", "", "waits"],
  ["greets", "who", "greets Marta"],
  ["greets somebody warmly", "who", "greets Marta warmly"],
  ["says a line to a body", "who", "says a line to Marta"],
  ["walks to a cell", "where", "walks to the mill"],
  ["walks", "where", "walks to the mill"],
  ["runs towards", "where", "runs towards the mill"],
  ["opens a door", "door", "opens the oak door"],
  ["picks something up", "item", "picks the key up"],
  ["hands over an item", "who item", "hands over the key to Marta"],
  ["gives", "who item", "gives Marta the key"],
  ["shows the {item}", "who item", "shows the key to Marta"],
  ["pays someone", "who coins", "pays Marta"],
])("%j with the arguments %j reads: %s", (does, names, expected) => expect(sentence(does, names)).toBe(expected));

it("goes home, and not to the home", () => expect(sentence("walks", "where", { where: "home" })).toBe("walks home"));

it("prefers a verb's `sentence` to its `does`", () => {
  expect(sentence("faces a body", "who", {}, { sentence: "watches {who}" })).toBe("watches Marta");
});

it("keeps a label as text, whatever it imitates", () => {
  expect(sentence("gives {who} the {item}", "who item", { who: "$& {item}" })).toBe("gives $& {item} the key");
});

it.each([
  [YARD, "walks to the yard"],
  [{ x: 7, y: -1 }, "walks to Marta"],
  [{ x: 8, y: 8 }, "walks to 8,8"],
])("calls a walk to %j by its place, or by whom it leads to", (where, sentence) => {
  const view = { ...INN_VIEW, routes: [{ to: 3, via: [{ x: 7, y: -1 }] }] };
  expect(stepSentence({ verb: "go", args: { where } }, INN_VERBS, INN_CAST, view)).toBe(sentence);
});
