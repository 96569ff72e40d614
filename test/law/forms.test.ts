import { Ajv } from "ajv";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { narrowSchema, openSchema, readPlan, writePlan } from "../../src/law/forms/object.js";
import { offersFor } from "../../src/law/menu.js";
import { judge } from "../../src/law/request.js";
import { cast, law, view } from "../support/lawful.js";

function stored(answer, people = cast) {
  const asking = { topic: { kind: "plan" }, self: 1, tick: 1, view };
  const { content, refusal } = judge(answer, asking, { law, cast: people, form: "terse", grounding: [1, 2, 4, 5] });
  return refusal ?? content;
}
const terse = (words, people) => stored(JSON.stringify(words), people);

describe("the open schema", () => {
  const schema = JSON.stringify(openSchema(law.verbs));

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

describe("the terse form of stored rows", () => {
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
    expect(stored("go home").failed).toBe("shape");
  });
});

it("a plan that is written in the object form is read back as it was, whatever its reasons", () => {
  const step = fc.constantFrom(
    { verb: "wait", args: {} },
    { verb: "go", args: { where: { x: 3, y: 4 } } },
    { verb: "hand", args: { who: 2, grams: 2.5 } },
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(step, fc.string({ unit: "binary" }))), (pairs) => {
      expect(readPlan(writePlan(pairs), law.verbs)).toEqual({
        steps: pairs.map(([one]) => one),
        reasons: pairs.map(([, reason]) => reason),
      });
    }),
  );
});

describe("a narrowed schema", () => {
  const schemaFor = (seen) => narrowSchema(offersFor(law, { cast, view: seen }), { steps: 4, reasonWords: 3 });
  const verbsOf = (schema) => schema.properties.steps.items.anyOf.map(({ properties }) => properties.verb.const);

  it("offers all six verbs where they could pass", () => {
    expect(verbsOf(schemaFor(view))).toEqual(["go", "wait", "watch", "hand", "take", "say"]);
  });

  it("offers nobody out of sight, no hand out of reach, and no verb that is withdrawn", () => {
    const far = schemaFor({ ...view, reach: { hand: { who: [] } }, withdrawn: ["wait"] });
    expect(verbsOf(far)).toEqual(["go", "watch", "take", "say"]);
    expect(far.properties.steps.items.anyOf.at(-1).properties.who).toEqual({ enum: [2] });
  });

  it("puts the verb first and caps steps and reasons", () => {
    const schema = schemaFor(view);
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
