import { describe, expect, it } from "vitest";
import type { Step } from "../../src/game/verbs.js";
import { ACT } from "../../src/sim/mailbox.js";
import { openVillage } from "../../src/sim/village.js";
import { ANDER, go, HALLA, MOSE, onHabit, play, SHIPPED, staged, to, WAIT } from "./fixtures.js";

/** Halla on 0,0; Ander, Mose and Tom along her row; Ada behind the rock; Finn across the water. */
const MAP = `
H...HH..H*
#.........
H.~~~~~~~~
..~H......
`;
const [TOM, ADA, FINN] = [4, 5, 6];

describe("reach", () => {
  it.each<[string, Step]>([
    ["cell 2,2 is open water", go(2, 2)],
    ["cell 0,1 is rock", go(0, 1)],
    ["cell -1,1 is off the map, which ends at 9,3", go(-1, 1)],
    ["cell 10,0 is off the map, which ends at 9,3", go(10, 0)],
    ["no path leads from 0,0 to 5,3", go(5, 3)],
    ['there is no place "moon"', { verb: "go", args: { where: "moon" } }],
    ["the step names no cell", { verb: "go", args: {} }],
    ["the step names nobody", { verb: "say", args: {} }],
    ["there is no body 99", to("watch", 99)],
    ["it is 8.0 cells to Tom, and eyes see 7", to("say", TOM)],
    ["rock hides Ada", to("watch", ADA)],
    ["it is 5.0 cells to Mose, and a hand or take reaches 4", to("hand", MOSE, 2)],
    ["it is 5.0 cells to Mose, and a hand or take reaches 4", to("take", MOSE, 2)],
  ])("refuses: %s", (reason, step) => {
    expect(staged(MAP).reach(HALLA, step)).toBe(reason);
  });

  it("lets a body across the water be watched, but not handed to", () => {
    expect(staged(MAP).reach(ANDER, to("watch", FINN))).toBeUndefined();
    expect(staged(MAP).reach(ANDER, to("hand", FINN, 2))).toBe("no path leads to Finn");
  });

  it("passes a body that is behind the villager, and leaves naming oneself to the law", () => {
    for (const step of [WAIT, go(0, 3), to("take", HALLA, 2), to("watch", ANDER)]) {
      expect(staged(MAP).reach(ANDER, step)).toBeUndefined();
    }
  });
});

describe("freshness", () => {
  it("refuses a body over 6 cells from where it was shown, and not one that is 6", () => {
    const village = staged("HH.........");
    const asked = village.view(HALLA);
    play(village, 40, { [ANDER]: go(7, 0) });
    expect(village.freshness(HALLA, to("watch", ANDER), asked)).toBeUndefined();
    play(village, 40, { [ANDER]: go(8, 0) });
    expect(village.freshness(HALLA, to("watch", ANDER), asked)).toBe(
      "the prompt showed Ander on 1,0, 7.0 cells from where they are now, and the limit is 6",
    );
    expect(village.freshness(HALLA, to("watch", ANDER), { sees: [] })).toBeUndefined();
  });

  it("refuses any step of a hungry villager", () => {
    const village = staged("H...", [{ mg: 1000, hungry: true }]);
    expect(village.freshness(HALLA, WAIT, village.view(HALLA))).toBe("the villager is hungry now");
  });
});

describe("a view", () => {
  it("shows who is ahead, nearest first, and who of them can be handed to", () => {
    expect(staged(MAP, [{ mg: 60_000 }, { mg: 190_000 }, { mg: 0, hungry: true }]).view(HALLA)).toEqual({
      at: { x: 0, y: 0 },
      sees: [
        { id: ANDER, at: { x: 4, y: 0 }, distance: 4, note: "plump" },
        { id: FINN, at: { x: 3, y: 3 }, distance: 4.2 },
        { id: MOSE, at: { x: 5, y: 0 }, distance: 5, note: "starving" },
      ],
      facts: { belly: "empty" },
      places: { home: { x: 0, y: 0 }, berries: { x: 9, y: 0 }, pond: { x: 2, y: 1 }, square: { x: 3, y: 0 } },
      reach: {
        go: { where: ["berries", "pond", "square"] },
        watch: { who: [ANDER, FINN, MOSE] },
        say: { who: [ANDER, FINN, MOSE] },
        hand: { who: [ANDER] },
        take: { who: [ANDER] },
      },
      routes: [{ to: MOSE, via: [{ x: 5, y: 0 }] }],
    });
  });

  it("offers somebody who is walking only from half as far, and no way to somebody who is about to move on", () => {
    const leaving = { errand: { kind: "visit", to: 5, until: 30 } } as const;
    const { reach, routes } = staged(MAP, [{}, { act: ACT.walk }, leaving]).view(HALLA);
    expect([reach?.hand, reach?.say, routes]).toEqual([{ who: [] }, { who: [FINN, MOSE] }, []]);
  });

  it("shows eight at most, and leaves out places that the map lacks", () => {
    const view = staged("H.HHHHH\n..HHHHH").view(HALLA);
    expect(view.sees).toHaveLength(8);
    expect(Object.keys(view.places ?? {})).toEqual(["home", "square"]);
  });

  it("offers only what reach passes", () => {
    const village = openVillage(SHIPPED);
    onHabit(village, 700);
    for (const { id } of village.cast()) {
      const { places = {}, sees, reach, routes = [] } = village.view(id);
      const steps = [
        ...Object.values(places).map(({ x, y }) => go(x, y)),
        ...routes.flatMap(({ via }) => via.map((where) => ({ verb: "go", args: { where } }))),
        ...sees.map((seen) => to("say", seen.id)),
        ...(reach?.take?.who ?? []).map((who) => to("take", who, 2)),
      ];
      expect(steps.flatMap((step) => village.reach(id, step) ?? [])).toEqual([]);
    }
  });
});

it("earshot is everybody else within 8 cells, seen or not", () => {
  expect(staged("HH#.....HH\n..........").earshot(HALLA)).toEqual([ANDER, MOSE]);
});
