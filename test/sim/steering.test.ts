import { describe, expect, it } from "vitest";
import { ANDER, figure, go, HALLA, memoriesOf, play, SHIPPED, staged, to, WAIT } from "./fixtures.js";

describe("a go", () => {
  it("covers 8 to 10 cells in its span", () => {
    const village = staged("H..............");
    play(village, 40, { [HALLA]: go(14, 0) });
    expect(figure(village, HALLA).x).toBeGreaterThan(8);
    expect(figure(village, HALLA).x).toBeLessThan(10.5);
  });

  it("goes round water, cuts no corner, and rests on arrival", () => {
    const village = staged("H~.\n.~.\n...");
    play(village, 1, { [HALLA]: go(2, 0) });
    expect(figure(village, HALLA).path.map(({ x, y }) => `${x},${y}`)).toEqual("0,1 0,2 1,2 2,2 2,1 2,0".split(" "));

    const ticks = play(village, 39, { [HALLA]: go(2, 0) });
    expect(village.view(HALLA).at).toEqual({ x: 2, y: 0 });
    expect([ticks.at(0)?.active, ticks.at(-1)?.active]).toEqual([[HALLA], []]);
    expect(ticks.flatMap((tick) => tick.ended)).toEqual([]);
  });
});

describe("a hand or take", () => {
  it.each([
    { verb: "hand", grams: 5, ander: 105 },
    { verb: "take", grams: 5, ander: 95 },
    { verb: "hand", grams: 0.7, ander: 100.7 },
    { verb: "take", grams: 1e300, ander: 90 },
    { verb: "take", grams: -5, ander: 100 },
  ])("to $verb $grams grams in 40 ticks leaves the other with $ander", ({ verb, grams, ander }) => {
    const village = staged("HH..");
    play(village, 40, { [HALLA]: to(verb, ANDER, grams) });
    expect(village.scene().bodies.map((body) => body.grams)).toEqual([200 - ander, ander]);
  });

  it("closes the last few cells first", () => {
    const village = staged("H...H");
    play(village, 15, { [HALLA]: to("hand", ANDER, 9) });
    expect(figure(village, HALLA)).toMatchObject({ act: "hand", whom: ANDER });
    expect(village.view(HALLA).sees[0]?.distance).toBeLessThanOrEqual(1.5);
  });

  it("is waited for by a body on habit", () => {
    const village = staged("H..H.........", [{}, { errand: { kind: "visit", to: 12, until: 500 } }]);
    for (let elapsed = 0; elapsed < 40; elapsed++)
      village.tick([{ character: HALLA, step: to("hand", ANDER, 5), elapsed }]);
    expect(figure(village, HALLA).grams).toBe(95);
  });

  it("stops when the other is full, or empty", () => {
    const full = staged("HH..", [{}, { mg: 199_000 }]);
    play(full, 40, { [HALLA]: to("hand", ANDER, 9) });
    expect(figure(full, HALLA).grams).toBe(99);

    const empty = staged("HH..", [{}, { mg: 1200 }], { body: { ...SHIPPED.body, burn: 0, gleaning: 0 } });
    play(empty, 40, { [HALLA]: to("take", ANDER, 9) });
    expect(figure(empty, HALLA).grams).toBe(101.2);
  });

  it("rests when it names the villager itself, nobody, or a body across the water", () => {
    for (const who of [HALLA, 99, ANDER]) {
      const ticks = play(staged("H~H\n.~.\n.~.\n.~."), 40, { [HALLA]: to("take", who, 5) });
      expect(ticks.flatMap((tick) => tick.active)).toEqual([]);
    }
  });

  it("ends as done when it leaves the giver hungry, and the habit has the body at once", () => {
    const village = staged("HH..*", [{ mg: 50_200 }]);
    const step = to("hand", ANDER, 9);
    expect(play(village, 2, { [HALLA]: step }).map((tick) => tick.ended)).toEqual([
      [],
      [{ character: HALLA, how: "done" }],
    ]);
    expect(village.busy(HALLA)).toBe("feeding");
    expect(village.tick([{ character: HALLA, step, elapsed: 2 }]).active).toEqual([]);
    expect(figure(village, HALLA).path.at(-1)).toEqual({ x: 4, y: 0 });
  });
});

describe("standing still", () => {
  it("a watch turns to the body, and is no more active than a wait", () => {
    const village = staged("H..H");
    expect(village.view(ANDER).sees).toEqual([]);
    const [tick] = play(village, 1, { [HALLA]: WAIT, [ANDER]: to("watch", HALLA) });
    expect(village.view(ANDER).sees.map(({ id }) => id)).toEqual([HALLA]);
    expect(tick?.active).toEqual([]);
  });

  it("a say speaks once, and both remember it", () => {
    const ticks = play(staged("H..H"), 20, { [HALLA]: to("say", ANDER) });
    expect(ticks.flatMap((tick) => tick.active)).toEqual([HALLA]);
    expect(memoriesOf(ticks, /spoke/)).toEqual([
      { character: HALLA, kind: "did", text: "spoke to Ander", weight: 5, about: [ANDER] },
      { character: ANDER, kind: "heard", text: "Halla spoke to Ander", weight: 7, about: [HALLA], saidBy: HALLA },
    ]);
  });
});
