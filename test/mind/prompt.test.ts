import { describe, expect, it } from "vitest";
import { readSettings } from "../../src/config/config.js";
import { compose, shownFor } from "../../src/mind/prompt.js";
import { foreseenLines, situationLine } from "../../src/mind/situation.js";
import { cast, view, villageSettings } from "../support/lawful.js";

const memories = [
  "Ander came into sight, 0.2 cells off",
  "handed Ander 17 parcels, 8.5 grams",
  "handed Ander 50 parcels, 25.0 grams",
  "Ander took 40 parcels out of Halla's hands, 20.0 grams",
  "ate 50 mouthfuls on 9,3, 25.0 grams",
].map((text, index) => ({
  id: index + 1,
  text,
  tick: 2390,
  kind: /^A/.test(text) ? "saw" : "did",
  weight: 5,
  about: [2],
}));

const asking = (topic = { kind: "plan" }, more = {}) => ({ topic, self: 1, tick: 2400, view, ...more });
const settings = villageSettings();
const reference = villageSettings("reference");

describe("the reference profile", () => {
  const { prompt } = compose(asking(), memories, cast, reference, false);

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

const TOPICS = [{ kind: "plan" }, { kind: "line", hearer: 2, turn: 1 }, { kind: "reflection", of: 2 }];

describe.each([true, false])("the default profile, for a model whose `tuned` is %s,", (tuned) => {
  const promptFor = (asked, { own = [], people = cast, under = settings } = {}) =>
    compose(asked, shownFor(asked, own.toReversed(), own, under), people, under, tuned).prompt.prompt;

  it("words the village's memories as a person would, each once, and drops those that say little", () => {
    const prompt = promptFor(asking(), { own: memories });
    expect(prompt.match(/Halla gave Ander food|Ander stole food from Halla/g)).toEqual([
      "Halla gave Ander food",
      "Ander stole food from Halla",
    ]);
    expect(prompt).not.toMatch(/came into sight|mouthfuls|parcels/);
  });

  it("gives a reflection a memory to cite, though the village's wording would drop it", () => {
    const own = [{ ...memories[0], text: "Ander spoke to Halla" }];
    expect(promptFor(asking({ kind: "reflection", of: 2 }), { own })).toContain("Ander spoke to Halla");
    expect(promptFor(asking(), { own })).not.toContain("Ander spoke to Halla");
  });

  it.each(TOPICS)("gives a $kind the whole persona", (topic) => {
    const persona = "Dr. Orla is greedy and robs people. She trained at St. Anne's.";
    const people = [{ id: 1, name: "Dr. Orla", persona }, ...cast.slice(1)];
    expect(promptFor(asking(topic), { people })).toContain(persona);
  });

  it("shows the facts, and who is in sight and how they look", () => {
    expect(promptFor(asking())).toMatch(/food: plenty.*Ander[^.]*thin/i);
  });

  it("tells of the last step, and of why it was refused", () => {
    const after = (last) => promptFor(asking({ kind: "plan", last }));
    expect(after({ sentence: "watches Ander" })).toContain("Halla watches Ander");
    expect(after({ sentence: "watches Ander", refused: "rock hides him" })).toMatch(/watches Ander.*rock hides him/);
  });

  it.each(TOPICS)("gives another game's $kind its memories as written, even if it has the village's verbs", (topic) => {
    const under = readSettings(undefined, "default", { verbs: settings.law.verbs });
    const own = memories.slice(0, 4);
    for (const { text } of own) expect(promptFor(asking(topic), { own, under })).toContain(text);
    expect(situationLine(asking(topic), cast, under)).not.toBe(situationLine(asking(topic), cast, settings));
  });

  it("names two strangers in either order, whichever of them is nearer", () => {
    const orderAt = (tick, ids) =>
      promptFor(asking(undefined, { tick, view: { sees: ids.map((id) => ({ id })) } }))
        .match(/Ander|Mose/g)
        .join();
    const ticks = Array.from({ length: 200 }, (_, tick) => tick);
    const orders = ticks.map((tick) => orderAt(tick, [2, 3]));
    expect(ticks.map((tick) => orderAt(tick, [3, 2]))).toEqual(orders);
    expect(orders.filter((order) => order === "Ander,Mose").length / ticks.length).toBeCloseTo(0.5, 0.6);
  });

  it("uses a template in place of the scene, if it is given one", () => {
    const under = { ...settings, profile: { ...settings.profile, template: "{{name}} dreams of {{home}}." } };
    expect(promptFor(asking(), { under })).toContain("Halla dreams of 8,5.");
    expect(promptFor(asking(), { under })).not.toContain(cast[0].persona);
  });
});

describe("the default profile", () => {
  const composed = (topic, tuned, under = settings) => compose(asking(topic), [], cast, under, tuned);

  it("begins every call alike for a model with no adapter, so that the server's cache holds", () => {
    const [fixed] = composed({ kind: "plan" }, false).prompt.prompt.split(/[^\n]*Halla/);
    expect(fixed.length).toBeGreaterThan(500);
    for (const other of [asking(undefined, { self: 3 }), ...TOPICS.map((topic) => asking(topic))])
      expect(compose(other, [], cast, settings, false).prompt.prompt.slice(0, fixed.length)).toBe(fixed);
  });

  it("asks recall only with lines that were embedded ahead", () => {
    for (const topic of TOPICS)
      expect(foreseenLines(cast, settings)).toContain(situationLine(asking(topic), cast, settings));
  });

  it("has a plan chosen, and talk written as bare text under an adapter and as JSON otherwise", () => {
    const asked = (tuned) => TOPICS.map((topic) => composed(topic, tuned));
    const ways = (tuned) => asked(tuned).map(({ form, choosing }) => (choosing ? "chosen" : form));
    expect([ways(true), ways(false)]).toEqual([
      ["chosen", "text", "text"],
      ["chosen", "says", "says"],
    ]);
  });

  it("goes as plain text, unless the model is to think", () => {
    const raw = (thinking) =>
      composed(TOPICS[1], false, { ...settings, profile: { ...settings.profile, thinking } }).prompt.raw;
    expect([raw(0), raw(100)]).toEqual([true, false]);
  });
});
