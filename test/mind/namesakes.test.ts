import * as fc from "fast-check";
import { expect, it } from "vitest";
import { optionsAfter } from "../../src/law/options.js";
import { subjectsOf } from "../../src/law/words.js";
import { compose } from "../../src/mind/prompt.js";
import { atTheInn } from "../support/inn.js";
import { villageSettings } from "../support/lawful.js";

const castOf = (names: string[]) => names.map((name, at) => ({ id: at + 1, name, persona: "" }));
const NAMES = ["Guard", "Guard 2", "Guard (2)", "Guard [north]", "{who}", "home", "home farm"];

it("offers one sentence for each person and place within reach, whatever they are called", () => {
  const people = fc.array(fc.record({ name: fc.constantFrom(...NAMES), near: fc.boolean() }), { minLength: 1 });
  fc.assert(
    fc.property(people, (all) => {
      const cast = castOf(all.map(({ name }) => name));
      const others = cast.slice(1).map(({ id }) => id);
      const near = others.filter((id) => all[id - 1]?.near);
      const places = { home: { x: 1, y: 0 }, "home farm": { x: 2, y: 0 } };
      const view = { sees: others.map((id) => ({ id })), places, routes: [], reach: { thank: { who: near } } };
      const options = optionsAfter([], { ...atTheInn(view), cast });
      const aims = (verb: string, arg: string) =>
        options.filter((option) => option.verb.name === verb).map(({ steps }) => steps[0]?.args[arg]);
      expect(aims("thank", "who")).toEqual(near);
      expect(aims("give", "who")).toEqual(others);
      expect(aims("go", "where")).toEqual(Object.values(places));
      expect(new Set(options.map(({ sentence }) => sentence)).size).toBe(options.length);
    }),
  );
});

it("takes a name in a list of those within reach for everybody who has it", () => {
  const view = { sees: [{ id: 2 }, { id: 3 }, { id: 4 }], routes: [], reach: { thank: { who: ["Guard"] } } };
  const options = optionsAfter([], { ...atTheInn(view), cast: castOf(["Nell", "Guard", "Guard", "Guard 2"]) });
  const thanks = options.filter(({ verb }) => verb.name === "thank");
  expect(thanks.map(({ sentence }) => sentence)).toEqual(["thanks Guard #2", "thanks Guard #3"]);
});

it.each<[string, number[], string, number[], string]>([
  [
    "nobody, if one is all that the scene holds",
    [2],
    "Guard stole the key",
    [2],
    "Guard stole the key. Guard is here.",
  ],
  ["one who is only remembered", [2], "Guard stole the key", [3], "Guard #3 stole the key. Guard #2 is here."],
  ["no longer name", [2], "Guard 2 hit Guard", [3, 4], "Guard 2 hit Guard #3. Guard #2 is here."],
  ["nobody in a memory of both", [2], "Guard came", [2, 3], "Guard came. Guard #2 is here."],
  ["nobody in a quotation", [2], 'Guard told Nell: "Guard!"', [3], 'Guard #3 told Nell: "Guard!" Guard #2 is here.'],
])("numbers, in a plan's scene, %s", (_whom, seen, text, about, scene) => {
  const asking = { topic: { kind: "plan" as const }, self: 1, tick: 1, view: { sees: seen.map((id) => ({ id })) } };
  const memory = { id: 1, tick: 1, kind: "saw" as const, text, weight: 5, about };
  const { prompt } = compose(asking, [memory], castOf(["Nell", "Guard", "Guard", "Guard 2"]), villageSettings(), true);
  expect(prompt.prompt).toBe(`This is Nell.\n${scene} So Nell`);
});

it("takes words to be about nobody by a name that several share", () => {
  const cast = castOf(["Guard", "Guard", "Guard 2", "Nell (cook)"]);
  expect(subjectsOf("Guard, fetch Guard 2 and Nell (cook).", cast).sort()).toEqual([3, 4]);
});
