import { describe, expect, it } from "vitest";
import type { Happened } from "../../src/game/world.js";
import { type Occasion, weigh } from "../../src/sim/importance.js";
import { ANDER, go, HALLA, memoriesOf, onHabit, play, SHIPPED, staged, to } from "./fixtures.js";

function lines(ticks: Happened[], matching: RegExp): string[] {
  return memoriesOf(ticks, matching).map(({ character, weight, text }) => `${character} (${weight}) ${text}`);
}

describe("the witness", () => {
  it("writes a run of parcels as one memory for each side", () => {
    expect(lines(play(staged("HH.."), 100, { [ANDER]: to("take", HALLA, 20) }), /parcel/)).toEqual([
      "2 (8) took 40 parcels from Halla, 20.0 grams",
      "1 (10) Ander took 40 parcels out of Halla's hands, 20.0 grams",
    ]);
  });

  it("cuts a run at 100 ticks, and weighs the second less than the first", () => {
    expect(lines(play(staged("HH.."), 130, { [HALLA]: to("hand", ANDER, 25.5) }), /parcel/)).toEqual([
      "1 (7) handed Ander 50 parcels, 25.0 grams",
      "2 (9) Halla put 50 parcels in Ander's hands, 25.0 grams",
      "1 (3) handed Ander 1 parcel, 0.5 grams",
      "2 (5) Halla put 1 parcel in Ander's hands, 0.5 grams",
    ]);
  });

  it.each([
    { pause: 10, memories: 1 },
    { pause: 11, memories: 2 },
  ])("makes $memories of two hands with $pause ticks between their parcels", ({ pause, memories }) => {
    const village = staged("HH..");
    const steps = { [HALLA]: to("hand", ANDER, 1) };
    const ticks = [...play(village, 4 + pause - 1, steps), ...play(village, 40, steps)];
    expect(memoriesOf(ticks, /handed/)).toHaveLength(memories);
  });

  it("remembers a walk and a meal, but no shuffle and no rest", () => {
    expect(lines(play(staged("H....."), 60, { [HALLA]: go(5, 0) }), /./)).toEqual(["1 (3) went from 0,0 to 5,0"]);
    expect(lines(play(staged("H....."), 60, { [HALLA]: go(1, 0) }), /./)).toEqual([]);
    const meal = staged("H*..", [{ mg: 175_000, errand: { kind: "eat", to: 1, until: 500 } }]);
    expect(lines(onHabit(meal, 80), /^ate/)).toEqual(["1 (5) ate 50 mouthfuls on 1,0, 25.0 grams"]);
  });

  it("remembers a sighting again only after the body has long been out of sight", () => {
    const village = staged("H.H.H", [{}, {}, {}], { witness: { ...SHIPPED.witness, forget: 200 } });
    const lookAtHalla = (): string[] => lines(play(village, 20, { [ANDER]: to("watch", HALLA) }), /^Halla/);
    expect(lookAtHalla()).toEqual(["2 (4) Halla came into sight, 2.0 cells off"]);
    play(village, 150, { [ANDER]: to("watch", 3) });
    expect(lookAtHalla()).toEqual([]);
    play(village, 250, { [ANDER]: to("watch", 3) });
    expect(lookAtHalla()).toEqual(["2 (2) Halla came into sight, 2.0 cells off"]);
  });
});

describe("importance", () => {
  const plain: Occasion = { act: "hand", size: 0, first: false, named: false };

  it.each<[Partial<Occasion>, number]>([
    [{}, 3],
    [{ size: 37 }, 4],
    [{ size: 5000 }, 5],
    [{ first: true }, 5],
    [{ named: true }, 5],
    [{ act: "take", size: 50, first: true, named: true }, 10],
  ])("weighs a hand with %j at %i", (occasion, weight) => {
    expect(weigh(SHIPPED.importance, { ...plain, ...occasion })).toBe(weight);
  });

  it("is never under 1", () => {
    expect(weigh({ ...SHIPPED.importance, base: { ...SHIPPED.importance.base, hand: 0 } }, plain)).toBe(1);
  });
});
