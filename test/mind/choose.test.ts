import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { readSettings } from "../../src/config/config.js";
import type { View } from "../../src/game/view.js";
import { type Answering, answer, type Reply } from "../../src/jobs/answer.js";
import type { LastStep } from "../../src/law/kinds/plan.js";
import { compose } from "../../src/mind/prompt.js";
import { INN_CAST, INN_VERBS, INN_VIEW, YARD } from "../support/inn.js";

const settings = readSettings(undefined, "default", { verbs: INN_VERBS });
const COSTS = { tokensIn: 1, tokensOut: 1, thinking: null, stop: "stop", spent: { load: 0, prompt: 0, output: 0 } };

interface Taste {
  /** What it would do in Nell's place, best first. It thinks nothing of any other act. */
  likes: string[];
  /** Whether it goes on after this text. */
  goesOn?(text: string): boolean;
}

function modelWith(tuned: boolean, { likes, goesOn = () => false }: Taste): Answering {
  const logProbOf = (prompt: string, ending: string): number => {
    if (!prompt.includes("Nell")) return -1;
    if (prompt.endsWith(",")) return (ending === " then") === goesOn(prompt) ? 0 : -99;
    const rank = likes.findIndex((act) => ending.includes(act));
    return rank < 0 ? -999 : -40 * rank;
  };
  return {
    pin: { name: "tasteful", digest: randomUUID(), quantization: null, server: "none" },
    tuned,
    generate: () => Promise.reject(new Error("a plan is chosen, and never written")),
    score: async ({ prompt, endings }) => ({
      ...COSTS,
      bounds: endings.map((ending) => ({ logProb: logProbOf(prompt, ending), exact: true })),
    }),
  };
}

function planBy(model: Answering, last?: LastStep, view: View = INN_VIEW): Promise<Reply> {
  const asking = { topic: { kind: "plan", last } as const, self: 1, tick: 7, view };
  return answer(model, compose(asking, [], INN_CAST, settings, model.tuned === true));
}

const actsOf = ({ decisions = [] }: Reply): string[] => decisions.map(({ chosen }) => chosen);

describe.each([true, false])("a model whose `tuned` is %s", (tuned) => {
  it("gets a whole intention as steps in the object form, with the options that came nearest", async () => {
    const reason = "gives Marta the key";
    const { text, decisions } = await planBy(modelWith(tuned, { likes: [reason, "waits"] }));
    expect(JSON.parse(text).steps).toEqual([
      { verb: "go", where: YARD, reason },
      { verb: "give", who: 3, item: "key", reason },
    ]);
    expect(decisions).toMatchObject([{ chosen: reason, offered: 7 }]);
    expect(decisions?.[0]?.leading.slice(0, 2)).toMatchObject([
      { sentence: reason, probability: 1 },
      { sentence: "waits" },
    ]);
  });

  it("is not offered the step that has just been refused, unless there is no other", async () => {
    const model = modelWith(tuned, { likes: ["thanks Bo", "waits"] });
    const refused = { sentence: "thanks Bo", refused: "Bo is asleep" };
    expect(actsOf(await planBy(model, { sentence: "thanks Bo" }))).toEqual(["thanks Bo"]);
    expect(actsOf(await planBy(model, refused))).toEqual(["waits"]);
    expect(actsOf(await planBy(model, refused, { ...INN_VIEW, withdrawn: ["go", "wait", "give"] }))).toEqual([
      "thanks Bo",
    ]);
  });
});

describe("several intentions", () => {
  const likes = ["thanks Bo", "gives Marta the key", "waits"];

  it("are chained for as long as a tuned model goes on", async () => {
    const model = modelWith(true, { likes, goesOn: (text) => !text.includes("the key") });
    expect(actsOf(await planBy(model))).toEqual(["thanks Bo", "gives Marta the key"]);
  });

  it("stop at the law's cap, however long it would go on", async () => {
    const { text } = await planBy(modelWith(true, { likes, goesOn: () => true }));
    expect(JSON.parse(text).steps.length).toBeLessThanOrEqual(settings.law.length);
  });

  it("do not bring back the step that was refused", async () => {
    const model = modelWith(true, { likes, goesOn: () => true });
    expect(actsOf(await planBy(model, { sentence: "waits", refused: "no time" }))).not.toContain("waits");
  });

  it("are never asked of a model with no adapter", async () => {
    expect(actsOf(await planBy(modelWith(false, { likes, goesOn: () => true })))).toEqual(["thanks Bo"]);
  });
});

it("does not credit one name with the probability of a longer one that it begins", async () => {
  const cast = ["Nell", "Ann", "Ann Marie"].map((name, at) => ({ id: at + 1, name, persona: "" }));
  const model = modelWith(true, { likes: [] });
  model.score = async ({ prompt, endings }) => {
    const fits = (ending: string): boolean =>
      !prompt.includes("Nell") || ending === "\n" || " thanks Ann Marie,".startsWith(ending);
    return {
      ...COSTS,
      bounds: endings.map((ending) => ({ logProb: fits(ending) ? -ending.length : -999, exact: true })),
    };
  };
  const asking = { topic: { kind: "plan" } as const, self: 1, tick: 7, view: { sees: [{ id: 2 }, { id: 3 }] } };
  expect(actsOf(await answer(model, compose(asking, [], cast, settings, true)))).toEqual(["thanks Ann Marie"]);
});

it("lets a tuned model turn down a likely sentence once it has read all of it", async () => {
  const model = modelWith(true, { likes: [] });
  const known = {
    " thanks Bo,": { words: -1, last: -4 },
    " waits,": { words: -12, last: -0.1 },
    "\n": { words: 0, last: 0 },
  };
  model.score = async ({ endings }) => ({
    ...COSTS,
    bounds: endings.map((ending) => {
      const { words, last } = known[ending as keyof typeof known] ?? { words: -999, last: 0 };
      return { logProb: words + last, last, exact: true };
    }),
  });
  expect(actsOf(await planBy(model))).toEqual(["waits"]);
});
