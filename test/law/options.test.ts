import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Step, Verb } from "../../src/game/verbs.js";
import { onArrival } from "../../src/law/checks.js";
import { type Chooser, hasOptions, MOST_OPTIONS, type Option, optionsAfter } from "../../src/law/options.js";
import { groundingSet } from "../../src/mind/recall.js";
import { atTheInn, INN_VERBS, MILL, YARD } from "../support/inn.js";

/** The steps of each option that may follow these sentences, by its sentence. */
function offered(chooser: Chooser, ...after: string[]): Record<string, Step[]> {
  const chosen: Option[] = [];
  for (const wanted of after)
    chosen.push(optionsAfter(chosen, chooser).find(({ sentence }) => sentence === wanted) as Option);
  return Object.fromEntries(optionsAfter(chosen, chooser).map(({ sentence, steps }) => [sentence, steps]));
}

const sentences = (chooser: Chooser, ...after: string[]): string[] => Object.keys(offered(chooser, ...after));
const go = (where: unknown): object => ({ verb: "go", args: { where } });
const give = (who: number): object => ({ verb: "give", args: { who, item: "key" } });
const thank = (who: number): object => ({ verb: "thank", args: { who } });

describe("the first options", () => {
  it("are whole intentions, each with the walk that it needs", () => {
    expect(offered(atTheInn())).toEqual({
      "walks to the yard": [go(YARD)],
      "walks to the mill": [go(MILL), go(MILL), go(MILL)],
      waits: [{ verb: "wait", args: {} }],
      "gives Bo the key": [give(2)],
      "gives Marta the key": [go(YARD), give(3)],
      "thanks Bo": [thank(2)],
      "thanks Marta": [go(YARD), thank(3)],
    });
  });

  it("aim at the namesake who is in sight, and not at one who has gone", () => {
    const chooser = atTheInn({ sees: [{ id: 7 }], routes: [] });
    const cast = [...chooser.cast, { id: 7, name: "Bo", persona: "" }];
    expect(offered({ ...chooser, cast })["thanks Bo"]).toEqual([thank(7)]);
  });

  it("follow a route stop by stop, through cells with no name too", () => {
    const gate = { x: 15, y: 0 };
    const chooser = atTheInn({ routes: [{ to: 3, via: [gate, "mill"] }] });
    expect(offered(chooser)["thanks Marta"]).toEqual([go(gate), go(gate), go(MILL), thank(3)]);
  });

  it("follow a route of rooms to a thing, in a game with no cells", () => {
    const verbs: Verb[] = [
      { name: "enter", args: { room: { type: "choice", of: "rooms" } }, span: 5, does: "enters a room", moves: true },
      { name: "take", args: { item: { type: "choice", of: "things" } }, span: 5, does: "takes an item" },
    ];
    const view = {
      sets: { rooms: ["hall", "cellar"], things: ["lamp", "axe"] },
      reach: { enter: { room: ["hall"] }, take: { item: [] } },
      routes: [{ to: "lamp", via: ["hall", "cellar"] }],
    };
    const enter = (room: string): object => ({ verb: "enter", args: { room } });
    expect(offered(atTheInn(view, { verbs }))).toEqual({
      "enters the hall": [enter("hall")],
      "takes the lamp": [enter("hall"), enter("cellar"), { verb: "take", args: { item: "lamp" } }],
    });
  });

  it.each([{ length: 2 }, { horizon: 29 }])("leave out a walk that could not arrive under %j", (caps) => {
    expect(sentences(atTheInn({}, caps)).filter((act) => act.startsWith("walks"))).toEqual(["walks to the yard"]);
  });

  it("leave out a withdrawn verb, one with no arguments too, and all that needs a withdrawn walk", () => {
    expect(sentences(atTheInn({ withdrawn: ["wait", "go"] }))).toEqual(["gives Bo the key", "thanks Bo"]);
  });

  it("leave out whoever is out of reach with no route, and a verb whose set is empty", () => {
    const view = { routes: [], places: {}, sets: { bag: [] }, reach: { thank: { who: [] } } };
    expect(sentences(atTheInn(view))).toEqual(["waits"]);
  });

  it("let the model choose an amount only where the sentence shows it, and only one that the law allows", () => {
    const paying = (does: string): Record<string, unknown> => {
      const verbs: Verb[] = [{ name: "pay", args: { coins: { type: "number", offer: [1, 2, 3, 50] } }, span: 1, does }];
      const options = optionsAfter([], atTheInn({}, { verbs, rules: [{ name: "thrift", arg: "coins", at_most: 3 }] }));
      return Object.fromEntries(options.map(({ sentence, steps }) => [sentence, steps[0]?.args.coins]));
    };
    expect([paying("pays up"), paying("pays {coins}")]).toEqual([
      { "pays up": 2 },
      { "pays 1": 1, "pays 2": 2, "pays 3": 3 },
    ]);
  });
});

describe("what may follow", () => {
  it("a walk is nobody who is left behind, but whoever is at its end", () => {
    expect(offered(atTheInn(), "walks to the yard")).toMatchObject({ "thanks Marta": [thank(3)] });
    expect(sentences(atTheInn(), "walks to the yard").join()).not.toContain("Bo");
    expect(sentences(atTheInn(), "walks to the mill")).toEqual(["walks to the yard", "waits"]);
  });

  it("a walk is measured from where that one ends", () => {
    expect(offered(atTheInn(), "walks to the yard")["walks to the mill"]).toEqual([go(MILL), go(MILL)]);
  });

  it("a gift is neither the same thing again nor the same act", () => {
    expect(sentences(atTheInn(), "gives Bo the key", "thanks Bo")).toEqual([
      "walks to the yard",
      "walks to the mill",
      "waits",
      "thanks Marta",
    ]);
  });

  it("an act is not one that a rule on times forbids", () => {
    const rules = [{ name: "once", verb: "thank", times: 1 }];
    expect(sentences(atTheInn({}, { rules }), "thanks Bo").join()).not.toContain("thanks");
  });
});

it("the law accepts every plan that can be chained, whatever the view, the caps and the rules", () => {
  const names = INN_VERBS.map(({ name }) => name);
  const stop = fc.oneof(fc.constantFrom("yard", "mill"), fc.record({ x: fc.nat(40), y: fc.nat(40) }));
  const via = fc.array(stop, { minLength: 1, maxLength: 2 });
  const view = fc.record({
    sees: fc.subarray([{ id: 1 }, { id: 2 }, { id: 3 }]),
    sets: fc.record({ bag: fc.subarray(["key", "plum"]) }),
    reach: fc.record({ give: fc.record({ who: fc.subarray([2, 3]), item: fc.subarray(["key", "plum"]) }) }),
    routes: fc.array(fc.record({ to: fc.constantFrom<number | string>(1, 2, 3, "plum"), via }), { maxLength: 3 }),
    withdrawn: fc.subarray(names, { maxLength: 2 }),
  });
  const times = fc.record({
    name: fc.constant("seldom"),
    verb: fc.constantFrom(undefined, ...names),
    times: fc.nat(3),
  });
  const law = fc.record({
    length: fc.integer({ min: 1, max: 6 }),
    horizon: fc.integer({ min: 1, max: 60 }),
    rules: fc.array(times, { maxLength: 2 }).map((rules) => [...rules, { name: "modest", not_self: true }]),
  });
  fc.assert(
    fc.property(view, law, fc.array(fc.nat(), { minLength: 6, maxLength: 6 }), (seen, caps, picks) => {
      const chooser = atTheInn(seen, caps);
      const grounding = groundingSet({ ...chooser, topic: { kind: "plan" }, tick: 0 }, []);
      expect(hasOptions(chooser)).toBe(optionsAfter([], chooser).length > 0);
      const chosen: Option[] = [];
      for (const pick of picks) {
        const options = optionsAfter(chosen, chooser);
        for (const option of options) {
          const steps = [...chosen, option].flatMap((one) => one.steps);
          expect(onArrival(steps, chooser.law, { ...chooser, grounding })).toBeUndefined();
          expect(steps.filter(({ verb }) => seen.withdrawn.includes(verb))).toEqual([]);
        }
        if (options.length > 0) chosen.push(options[pick % options.length] as Option);
      }
    }),
    { numRuns: 300 },
  );
});

it("50 verbs of 8 arguments with 100 members each give a shortlist, of every verb and of what the scene names", () => {
  const args = Object.fromEntries([..."abcdefgh"].map((name) => [name, { type: "choice", of: "bag" } as const]));
  const verbs = Array.from({ length: 50 }, (_, at) => ({
    name: `v${at}`,
    args,
    span: 1,
    does: `does deed ${at} with`,
  }));
  const bag = Array.from({ length: 100 }, (_, at) => `thing${100 + at}`);
  const inn = atTheInn({ sets: { bag }, routes: [] }, { verbs, rules: [{ name: "twice", times: 2 }] });
  const options = optionsAfter([], { ...inn, mentions: "Nell has lost her thing177." });
  expect(options.length).toBeLessThanOrEqual(MOST_OPTIONS);
  const wanted = options.filter(({ steps }) => Object.values(steps[0]?.args ?? {}).every((one) => one === "thing177"));
  expect(wanted.map(({ verb }) => verb.name)).toEqual(verbs.map(({ name }) => name));
});
