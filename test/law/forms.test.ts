import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FORMS } from "../../src/law/forms/forms.js";
import { judgePlan } from "../../src/law/kinds/plan.js";
import { menuFor } from "../../src/law/menu.js";
import { refusalOf } from "../../src/law/verdict.js";
import { cast, law, view } from "../support/lawful.js";

const narrowing = { steps: 4, company: 2, reasonWords: 3 };
const terse = (words, people = cast) =>
  judgePlan(JSON.stringify(words), "terse", law, people, { self: 1, view, grounding: [1, 2, 4, 5] });
const patternFor = (seen, under = law, people = cast) =>
  new RegExp(FORMS.terse.narrowSchema(menuFor(under, { cast: people, view: seen }, narrowing)).pattern);

describe("the open schema", () => {
  const schema = JSON.stringify(FORMS.object.openSchema(law.verbs));

  it("is 1,082 bytes, with each verb once and no cap on the steps", () => {
    expect(schema).toHaveLength(1082);
    expect([...schema.matchAll(/"const":"(\w+)"/g)].map(([, verb]) => verb)).toEqual([
      "go",
      "wait",
      "watch",
      "hand",
      "take",
      "say",
    ]);
    expect(schema).not.toContain("maxItems");
  });

  it("has the model write its reason before its verb", () => {
    expect(schema.indexOf('"reason"')).toBeLessThan(schema.indexOf('"verb"'));
  });
});

describe("the terse form", () => {
  it("reads names, places, cells and amounts, and keeps the reason apart", () => {
    expect(terse("he is thin: very: hand Ander 2.5, go home, go 3,14, wait")).toEqual({
      steps: [
        { verb: "hand", args: { who: 2, grams: 2.5 } },
        { verb: "go", args: { where: { x: 8, y: 5 } } },
        { verb: "go", args: { where: { x: 3, y: 14 } } },
        { verb: "wait", args: {} },
      ],
      reasons: ["he is thin: very"],
    });
  });

  it("reads the same plan with commas between its steps or without", () => {
    const steps = fc.array(fc.constantFrom("wait", "go pond", "go 3,4", "hand Ander 2", "say Ander"), {
      minLength: 1,
      maxLength: 4,
    });
    fc.assert(
      fc.property(steps, (plan) => {
        expect(terse(plan.join(" ")).steps).toHaveLength(plan.length);
        expect(terse(plan.join(" "))).toEqual(terse(plan.join(", ")));
      }),
    );
  });

  it("reads a place after a walk as another walk", () => {
    expect(terse("go home pond 3,4 wait").steps).toEqual(terse("go home, go pond, go 3,4, wait").steps);
  });

  it("tells apart names that hold spaces or begin alike", () => {
    const people = [...cast, { id: 4, name: "Zoë" }, { id: 5, name: "Zoë 2" }];
    expect(terse("hand Zoë 2 5, say Zoë", people).steps.map(({ args }) => args.who)).toEqual([5, 4]);
  });

  it.each([
    ["", "shape", "a plan of no steps"],
    ["wait, , wait", "shape", "step 2 has no verb"],
    ["hand Ander lots", "shape", 'step 1: "lots" is not a number'],
    ["Wait", "verb", 'step 1: "Wait" is not in the table'],
    ["wait here", "verb", 'step 2: "here" is not in the table'],
    ["eat the bread, wait", "verb", 'step 1: "eat" is not in the table'],
    ["wait wait wait wait wait wait", "shape", "a plan of 6 steps, and the cap is 5"],
    ["go", "verb", "step 1: go takes where, and the step names no where"],
    ["go home wait pond", "verb", 'step 3: "pond" is not in the table'],
    ["go home moon", "verb", 'step 2: "moon" is not in the table'],
    ["go moon", "grounding", 'step 1: "moon" names no cell'],
    ["say Zed", "grounding", 'step 1: "Zed" names no body'],
    ["say Mose", "grounding", "step 1: body 3 is not in the grounding set"],
    ["say Halla", "law", 'step 1: against the rule "nobody names themselves"'],
  ])("refuses %j by %s", (words, failed, reason) => expect(terse(words)).toEqual({ failed, reason }));

  it("takes no plan that is not a JSON string", () => {
    expect(judgePlan("go home", "terse", law, cast, { view }).failed).toBe("shape");
  });
});

describe("a narrowed schema", () => {
  const rest = " wait go pond home";

  it("offers all six verbs where they could pass", () => {
    for (const first of ["go home", "wait", "watch Ander", "hand Ander 5", "take Ander 9", "say Ander"])
      expect(`so: ${first}${rest}`).toMatch(patternFor(view));
  });

  it("offers nobody out of sight, no hand out of reach, and no body after a walk", () => {
    const far = patternFor({ ...view, reach: { hand: { who: [] } } });
    expect(`so: say Ander${rest}`).toMatch(far);
    expect(`so: hand Ander 5${rest}`).not.toMatch(far);
    expect(`so: say Mose${rest}`).not.toMatch(far);
    expect("so: wait say Ander wait wait").toMatch(far);
    expect("so: go home say Ander wait wait").not.toMatch(far);
  });

  it("allows only plans that are read as four steps, even where a place is named like a verb", () => {
    for (const name of ["mill", "wait", "say Ander"]) {
      const seen = { ...view, places: { ...view.places, [name]: { x: 1, y: 1 } } };
      fc.assert(
        fc.property(fc.stringMatching(patternFor(seen)), (words) => {
          const { steps } = FORMS.terse.read(JSON.stringify(words), law.verbs, { cast, view: seen });
          const walks = steps.filter(({ args }) => args.where?.x === 1).length;
          expect([steps.length, walks]).toEqual([
            4,
            words.split(": ")[1].split(name === "mill" ? name : `go ${name}`).length - 1,
          ]);
        }),
      );
    }
  });

  it("allows only terse plans that pass on arrival, whatever the caps and the law", () => {
    const people = [cast[0], { id: 2, name: "St. Ann" }];
    const laws = fc.record({
      length: fc.integer({ min: 1, max: 6 }),
      horizon: fc.integer({ min: 10, max: 200 }),
      most: fc.integer({ min: 0, max: 10 }),
    });
    const plans = laws.chain(({ most, ...caps }) => {
      const under = { ...law, ...caps, rules: [...law.rules, { name: "little", arg: "grams", at_most: most }] };
      return fc.tuple(fc.constant(under), fc.stringMatching(patternFor(view, under, people)));
    });
    fc.assert(
      fc.property(plans, ([under, words]) => {
        expect(
          refusalOf(judgePlan(JSON.stringify(words), "terse", under, people, { self: 1, view, grounding: [1, 2] })),
        ).toBeUndefined();
      }),
      { numRuns: 300 },
    );
  });

  it("in the object form puts the verb first and caps steps and reasons", () => {
    const schema = FORMS.object.narrowSchema(menuFor(law, { cast, view }, narrowing));
    const allows = (...steps) => new Ajv().validate(schema, { steps });
    const home = { verb: "go", where: view.places.home, reason: "late" };
    expect(Object.keys(schema.properties.steps.items.anyOf[0].properties)).toEqual(["verb", "where", "reason"]);
    expect(allows(home, { verb: "say", who: 2, reason: "" })).toBe(true);
    expect([
      allows(...Array(5).fill(home)),
      allows({ ...home, reason: "x".repeat(99) }),
      allows({ ...home, where: { x: 0, y: 0 } }),
    ]).toEqual([false, false, false]);
  });
});
