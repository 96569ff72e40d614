import { describe, expect, it } from "vitest";
import type { Step, Verb, View } from "../../src/index.js";
import { freshnessBy, reachBy } from "../../src/serve/checks.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";

const cast = ["Ann", "Bo", "Cy", "Di"].map((name, at) => ({ id: at + 1, name, persona: "" }));
const verbs: Verb[] = [
  ...VILLAGE_VERBS,
  { name: "eat", args: { it: { type: "choice", of: "bag" } }, span: 5, does: "" },
];
const view: View = {
  sees: [{ id: 2, at: { x: 0, y: 0 } }, { id: 3 }],
  facts: { room: "hall" },
  places: { well: { x: 1, y: 1 }, roof: { x: 9, y: 9 }, loft: { x: -0, y: 2.5, z: 1 } },
  sets: { bag: ["plum"] },
  reach: { hand: { who: [2] }, go: { where: ["well", "loft"] } },
  routes: [{ to: 3, via: [{ x: 5, y: 5 }] }],
  withdrawn: ["wait"],
};

describe("reach, from the newest view", () => {
  it.each<[string, Step["args"], string | undefined]>([
    ["hand", { who: 2, grams: 7 }, undefined],
    ["hand", { who: 3, grams: 5 }, "Cy is out of reach"],
    ["watch", { who: 3 }, undefined],
    ["watch", { who: 4 }, "Di is out of sight"],
    ["go", { where: { x: 1, y: 1 } }, undefined],
    ["go", { where: { x: 9, y: 9 } }, "roof is out of reach"],
    ["go", { where: { x: 2, y: 1 } }, "cell 2,1 is none of the places in view"],
    ["go", { where: { x: 5, y: 5 } }, undefined],
    ["go", { where: { x: 0, y: 2.5, z: 1 } }, undefined],
    ["go", { where: { x: 0, y: 2.5, z: 2 } }, "cell 0,2.5,2 is none of the places in view"],
    ["wait", {}, "wait is withdrawn"],
    ["eat", { it: "plum" }, undefined],
    ["eat", { it: "pear" }, "pear is no longer among the bag"],
  ])("answers %s %j with %s", (verb, args, reason) => {
    expect(reachBy({ cast, view }, { verb, args }, verbs)).toBe(reason);
  });
});

describe("freshness, from two views", () => {
  const game = { game: "g", verbs, rules: [], freshness: { facts: ["room"], drift: 5 } };
  const after = (change: Partial<View>): string | undefined =>
    freshnessBy({ cast, view: { ...view, ...change } }, { verb: "watch", args: { who: 2 } }, view, game);

  it("minds only the facts that the game names", () => {
    expect(after({ facts: { room: "hall", mood: "sour" } })).toBeUndefined();
    expect(after({ facts: { room: "yard" } })).toBe("the prompt showed room as hall, and it is now yard");
  });

  it("reads a number or a boolean as the prompt showed it", () => {
    const between = (was, now) =>
      freshnessBy(
        { cast, view: { sees: [], facts: { room: now } } },
        { verb: "wait", args: {} },
        { sees: [], facts: { room: was } },
        game,
      );
    expect(between(0.30000001192, 0.3)).toBeUndefined();
    expect(between(false, true)).toBe("the prompt showed room as no, and it is now yes");
  });

  it("refuses a body that has drifted past the limit", () => {
    expect(after({ sees: [{ id: 2, at: { x: 3, y: 4 } }] })).toBeUndefined();
    expect(after({ sees: [{ id: 2, at: { x: 6, y: 0 } }] })).toMatch(/Bo is 6.0 cells from/);
    expect(after({ sees: [{ id: 2, at: { x: 0, y: 0, z: 5.5 } }] })).toMatch(/Bo is 5.5 cells from/);
  });
});
