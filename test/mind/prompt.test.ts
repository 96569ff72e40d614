import { describe, expect, it } from "vitest";
import { readSettings } from "../../src/config/config.js";
import { compose } from "../../src/mind/prompt.js";
import { foreseenLines, situationLine } from "../../src/mind/situation.js";
import { textOf } from "../../src/models/question.js";
import { cast, view, villageSettings } from "../support/lawful.js";

const memories = [
  "Ander came into sight, 0.2 cells off",
  "handed Ander 17 parcels, 8.5 grams",
  "handed Ander 50 parcels, 25.0 grams",
  "Ander took 40 parcels out of Halla's hands, 20.0 grams",
  "ate 50 mouthfuls on 9,3, 25.0 grams",
].map((text, index) => ({ id: index + 1, text }));

const asking = (topic = { kind: "plan" }, more = {}) => ({ topic, self: 1, tick: 2400, view, ...more });
const settings = villageSettings();
const reference = villageSettings("reference");

describe("the reference profile", () => {
  const { prompt } = compose(asking(), memories, cast, reference);

  it("asks with limit 256, context 4096, temperature 0, the seed tick + body, and nothing else set", () => {
    expect(prompt).toMatchObject({
      limit: 256,
      context: 4096,
      temperature: 0,
      seed: 2401,
      system: undefined,
      examples: [],
      repeatPenalty: undefined,
    });
    expect(JSON.stringify(prompt.schema)).toHaveLength(1082);
  });

  it("shows the persona, the place, who is in sight, every recalled memory and every verb", () => {
    const verbs = reference.law.verbs.map(({ name, does }) => `${name} ${does}`);
    const shown = [
      cast[0].persona,
      "at 9,3 and lives at 8,5",
      "[2] Ander at 7,2, 1.9 cells away",
      ...memories.map(({ id, text }) => `[${id}] ${text}`),
    ];
    for (const part of [...shown, ...verbs]) expect(prompt.prompt).toContain(part);
  });

  it("asks recall with every body in sight and its distance", () => {
    expect(situationLine(asking(), cast, reference)).toBe("Ander in sight, 1.9 cells off");
    expect(situationLine(asking(undefined, { view: { sees: [] } }), cast, reference)).toBe("nobody in sight");
  });
});

describe("the default profile", () => {
  it("folds repeated memories, and drops those that say little", () => {
    const { prompt, shown } = compose(asking(), memories, cast, settings);
    expect(prompt.prompt).toBe("I fed Ander. Ander robbed me. Sees Ander. food: plenty. Generous, gives food away.");
    expect(shown.map(({ id }) => id)).toEqual([2, 4]);
  });

  it("begins every call alike, whoever is asked and for what, so that the server's cache holds", () => {
    const { prompt } = compose(asking(), memories, cast, settings);
    const fixed = textOf({ ...prompt, prompt: "" });
    expect(prompt.examples).toEqual(settings.profile.examples);
    for (const other of [
      asking(undefined, { self: 3 }),
      asking({ kind: "line", hearer: 2, turn: 1 }),
      asking({ kind: "reflection" }),
    ]) {
      expect(textOf(compose(other, [], cast, settings).prompt).slice(0, fixed.length)).toBe(fixed);
    }
  });

  it("asks recall only with lines that were embedded ahead", () => {
    const topics = [{ kind: "plan" }, { kind: "line", hearer: 3 }, { kind: "reflection" }];
    for (const topic of topics)
      expect(foreseenLines(cast, settings)).toContain(situationLine(asking(topic), cast, settings));
  });

  it("leaves out an example with a verb that the game lacks", () => {
    const law = { ...settings.law, verbs: [{ name: "craft", args: {}, span: 5, does: "makes a thing" }] };
    expect(compose(asking(), [], cast, { ...settings, law }).prompt).toMatchObject({ examples: [], raw: false });
  });

  it.each([{ kind: "plan" }, { kind: "line", hearer: 2, turn: 1 }, { kind: "reflection" }])(
    "gives another game's $kind no village example or word, even if it has the village's verbs",
    (topic) => {
      const other = readSettings(undefined, "default", { verbs: settings.law.verbs });
      const { prompt, shown } = compose(asking(topic), memories, cast, other);
      expect(prompt.examples).toEqual([]);
      expect(shown).toEqual(memories.slice(0, Math.max(2, shown.length)));
      expect(situationLine(asking(topic), cast, other)).not.toBe(situationLine(asking(topic), cast, settings));
    },
  );

  it("goes as plain text, unless the model is to think", () => {
    const raw = (changes) =>
      compose(asking(), [], cast, { ...settings, profile: { ...settings.profile, ...changes } }).prompt.raw;
    expect([raw({}), raw({ thinking: 100 }), raw({ raw: false })]).toEqual([true, false, false]);
  });

  it("lets a reflection cite just the memories that it shows, unfolded", () => {
    const { prompt, shown } = compose(asking({ kind: "reflection" }), memories, cast, settings);
    expect(prompt.prompt).toContain("[1] Ander came into sight, 0.2 cells off");
    expect(prompt.schema.properties.statements.items.properties.from.items.enum).toEqual(shown.map(({ id }) => id));
  });
});
