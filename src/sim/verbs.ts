import type { Argument, VerbTable } from "../game/verbs.js";

const who: Argument = { type: "body" };
const grams: Argument = { type: "number", offer: [2, 5, 9] };

export const VILLAGE_VERBS: VerbTable = [
  {
    name: "go",
    args: { where: { type: "cell" } },
    span: 40,
    does: "walks to a cell",
    sentence: "walks to the {where}",
    moves: true,
  },
  { name: "wait", args: {}, span: 20, does: "stands still", sentence: "sits and rests" },
  { name: "watch", args: { who }, span: 20, does: "faces a body and stands still", sentence: "watches {who}" },
  { name: "hand", args: { who, grams }, span: 40, does: "puts grams in a body's hands", sentence: "gives {who} food" },
  {
    name: "take",
    args: { who, grams },
    span: 40,
    does: "takes grams out of a body's hands",
    sentence: "steals from {who}",
  },
  { name: "say", args: { who }, span: 10, does: "says a line to a body", sentence: "talks to {who}", speaks: true },
];

/** A path bends round ponds and rocks, so it takes a walker this share of the way that a straight line would. */
const DIRECTNESS = 0.85;

/** The table, for villagers who walk `stride` cells a tick. */
export function verbsAt(stride: number): VerbTable {
  return VILLAGE_VERBS.map((verb) => (verb.moves ? { ...verb, covers: verb.span * stride * DIRECTNESS } : verb));
}
