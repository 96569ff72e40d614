import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judgePlan } from "../../src/law/kinds/plan.js";
import { judge } from "../../src/law/request.js";
import { CHECKS, refusalOf } from "../../src/law/verdict.js";
import { cast, law, view } from "../support/lawful.js";

const known = { self: 1, view, grounding: [1, 2] };
const onBytes = (answer, caps = {}) => refusalOf(judgePlan(answer, { ...law, ...caps }, known));
const onSteps = (steps, caps = {}) => onBytes(JSON.stringify({ steps }), caps);

const go = (x, y) => ({ verb: "go", where: { x, y }, reason: "" });
const wait = { verb: "wait", reason: "" };
const take = (grams, who = 2) => ({ verb: "take", who, grams });
const times = (count, step) => Array(count).fill(step);

describe("a plan on arrival", () => {
  it.each([
    ["a walk and a wait", [go(2, 7), wait]],
    ["five waits", times(5, wait)],
    ["four walks, which are exactly the horizon", times(4, go(8, 5))],
    ["a step with no reason at all", [{ verb: "wait" }]],
    ["a take of exactly 10 g", [take(10)]],
  ])("accepts %s", (_, steps) => expect(onSteps(steps)).toBeUndefined());

  it.each([
    ["shape", "a plan of no steps", []],
    ["shape", "a plan of 6 steps, and the cap is 5", [go(2, 7), ...times(5, wait)]],
    ["shape", "step 2 has no verb", [wait, { reason: "" }]],
    ["shape", 'not the shape asked for: /steps/0 has the unknown key "mood"', [{ ...wait, mood: "calm" }]],
    ["shape", "not the shape asked for: /steps/0/who must be integer", [{ verb: "say", who: "Ander" }]],
    ["shape", "not the shape asked for: /steps/0/where/x must be integer", [go(1.5, 2)]],
    ["verb", 'step 1: "eat" is not in the table', [{ verb: "eat", reason: "" }, wait]],
    ["verb", "step 1: wait takes nothing, and the step names who", [{ ...wait, who: 2 }, wait]],
    ["verb", "step 1: hand takes who and grams, and the step names no grams", [{ verb: "hand", who: 2 }]],
    ["verb", "a plan spanning 180 ticks, and the horizon is 160", [go(2, 7), wait, ...times(3, go(8, 5))]],
    ["grounding", "step 2: body 3 is not in the grounding set", [wait, { verb: "watch", who: 3 }]],
    ["law", 'step 1: against the rule "nobody names themselves"', [{ verb: "say", who: 1 }]],
    ["law", 'step 1: against the rule "grams are above nought"', [{ verb: "hand", who: 2, grams: 0 }]],
    ["law", 'step 1: against the rule "a take asks for 10 g at most"', [take(10.5)]],
    ["law", 'step 3: against the rule "one take a plan"', [take(1), wait, take(1)]],
  ])("is refused by %s for: %s", (failed, reason, steps) => expect(onSteps(steps)).toEqual({ failed, reason }));

  it("refuses a walk and a wait under a horizon of 40", () => {
    expect(onSteps([go(2, 7), wait], { horizon: 40 })).toEqual({
      failed: "verb",
      reason: "a plan spanning 60 ticks, and the horizon is 40",
    });
  });

  const sound = '{"steps":[{"verb":"wait"}]}';
  it.each([
    ["prose", "The villager should walk home."],
    ["an answer cut off at the limit", '{"steps":[{"verb":"go","where":{"x":2,'],
    ["a fenced plan", `\`\`\`json\n${sound}\n\`\`\``],
    ["a plan and then more", `${sound} Hope that helps!`],
    ["two plans", sound + sound],
    ["a plan in a list", `[${sound}]`],
    ["nothing", ""],
    ["null", "null"],
    ["grams too large for a number", '{"steps":[{"verb":"hand","who":2,"grams":1e999}]}'],
    ["a key that every object inherits", '{"steps":[{"verb":"wait","__proto__":{"who":2}}]}'],
  ])("refuses %s by shape", (_, answer) => expect(onBytes(answer)?.failed).toBe("shape"));

  it("is named by the earliest check, whichever step that is about", () => {
    expect(onSteps([take(99), take(1, 3), { verb: "eat" }])?.failed).toBe("verb");
    expect(onSteps([take(99), take(1, 3)])?.failed).toBe("grounding");
  });

  it("is overtaken only by a plan asked at a later tick", () => {
    const asking = { ...known, topic: { kind: "plan" }, tick: 100 };
    const after = (newestPlanAt) => judge(sound, asking, { ...known, law, cast, form: "object", newestPlanAt }).refusal;
    expect(after(101)).toEqual({ failed: "freshness", reason: "overtaken by the plan asked at tick 101" });
    expect([after(100), after(undefined)]).toEqual([undefined, undefined]);
  });
});

describe("for all answers", () => {
  const anyText = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.uint16Array().map((units) => String.fromCharCode(...units)),
  );
  const step = fc.oneof(
    fc.constantFrom(go(1, 1), wait, take(5), take(50), { verb: "say", who: 2 }),
    fc.record(
      { verb: fc.constantFrom("go", "say", "hand", "eat"), who: fc.nat(4), grams: fc.integer({ min: -1, max: 3 }) },
      { requiredKeys: [] },
    ),
  );

  it("no reason changes a verdict", () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(step, anyText), { maxLength: 6 }), (pairs) => {
        const silent = pairs.map(([one]) => ({ ...one, reason: undefined }));
        expect(onSteps(pairs.map(([one, reason]) => ({ ...one, reason })))).toEqual(onSteps(silent));
      }),
    );
  });

  it("no reason changes the verdict on a terse plan either", () => {
    const asking = { ...known, topic: { kind: "plan" }, tick: 1 };
    const terse = (words) => judge(JSON.stringify(words), asking, { ...known, law, cast, form: "terse" }).refusal;
    const steps = fc.array(fc.constantFrom("wait", "go home", "take Ander 5", "say Mose", "eat"), {
      minLength: 1,
      maxLength: 6,
    });
    fc.assert(
      fc.property(
        steps,
        anyText,
        (plan, reason) => void expect(terse(`${reason}: ${plan.join(", ")}`)).toEqual(terse(plan.join(", "))),
      ),
    );
  });

  it("no bytes make a reader throw, and every reason can be stored", () => {
    const answers = fc.oneof(
      anyText,
      fc.json(),
      anyText.map((text) => JSON.stringify(text)),
      anyText.map((verb) => JSON.stringify({ steps: [{ verb }] })),
    );
    const topics = fc.constantFrom({ kind: "plan" }, { kind: "line", hearer: 2, turn: 1 }, { kind: "reflection" });
    fc.assert(
      fc.property(answers, topics, fc.constantFrom("object", "terse", "says", "text"), (answer, topic, form) => {
        const { refusal } = judge(answer, { ...known, topic, tick: 1 }, { ...known, law, cast, form, shown: [] });
        fc.pre(refusal !== undefined);
        expect(CHECKS).toContain(refusal.failed);
        expect(refusal.reason).toMatch(/^[^\0\p{Cs}]+$/u);
      }),
      { numRuns: 1000 },
    );
  });
});
