import type { VerbTable } from "../../src/game/verbs.js";
import type { View } from "../../src/game/view.js";
import type { Chooser } from "../../src/law/options.js";
import type { Law } from "../../src/law/rules.js";

const who = { type: "body" } as const;

export const INN_VERBS: VerbTable = [
  { name: "go", args: { where: { type: "cell" } }, span: 10, does: "walks to the {where}", moves: true, covers: 10 },
  { name: "wait", args: {}, span: 5, does: "waits" },
  { name: "give", args: { who, item: { type: "choice", of: "bag" } }, span: 5, does: "gives {who} the {item}" },
  { name: "thank", args: { who }, span: 5, does: "thanks {who}" },
];

export const INN_CAST = ["Nell", "Bo", "Marta"].map((name, at) => ({ id: at + 1, name, persona: "Lives here." }));

export const [YARD, MILL] = [
  { x: 5, y: 0 },
  { x: 25, y: 0 },
];

/** Nell holds a key and stands by Bo. Marta is out of sight in the yard, and the mill is three steps away. */
export const INN_VIEW: View = {
  at: { x: 0, y: 0 },
  sees: [{ id: 2 }],
  places: { yard: YARD, mill: MILL },
  sets: { bag: ["key"] },
  routes: [{ to: 3, via: ["yard"] }],
};

export function atTheInn(view: Partial<View> = {}, law: Partial<Law> = {}): Chooser {
  return {
    law: { verbs: INN_VERBS, rules: [], length: 5, horizon: 100, staleness: 100, ...law },
    cast: INN_CAST,
    view: { ...INN_VIEW, ...view },
    self: 1,
    mentions: "",
  };
}
