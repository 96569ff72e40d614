import type { Argument, VerbTable } from "../game/verbs.js";

const who: Argument = { type: "body" };
const grams: Argument = { type: "number", offer: [2, 5, 9] };

export const VILLAGE_VERBS: VerbTable = [
  { name: "go", args: { where: { type: "cell" } }, span: 40, does: "walks to a cell", moves: true },
  { name: "wait", args: {}, span: 20, does: "stands still" },
  { name: "watch", args: { who }, span: 20, does: "faces a body and stands still" },
  { name: "hand", args: { who, grams }, span: 40, does: "puts grams in a body's hands" },
  { name: "take", args: { who, grams }, span: 40, does: "takes grams out of a body's hands" },
  { name: "say", args: { who }, span: 10, does: "says a line to a body", speaks: true },
];
