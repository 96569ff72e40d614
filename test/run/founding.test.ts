import { describe, expect, it } from "vitest";
import { type Founding, settleFounding } from "../../src/run/founding.js";
import { villageSettings } from "../support/lawful.js";

const { law, weights } = villageSettings();
const stored: Founding = { game: "inn", rules: 1, world: { seed: 1 }, script: { law, weights } };

describe.each([1, 2])("a world of version 1, opened under version %i", (rules) => {
  it.each<[string, Partial<Founding>]>([
    ["seed = 1, and that is now 2", { world: { seed: 2 } }],
    ["rooms = nothing, and that is now 3", { world: { seed: 1, rooms: 3 } }],
    [`law.length = ${law.length}, and that is now 2`, { script: { law: { ...law, length: 2 }, weights } }],
  ])("is refused when it was founded with %s", (words, edit) => {
    expect(() => settleFounding({ ...stored, rules, ...edit }, stored, "here")).toThrow(`founded with ${words}.`);
  });

  it("is refused another seed when that is all its settings", () => {
    const wanted = { ...stored, rules, world: 2 };
    expect(() => settleFounding(wanted, { ...stored, world: 1 }, "here")).toThrow("settings = 1, and that is now 2");
  });

  it("takes a new wording of its verbs", () => {
    const script = { law: { ...law, verbs: law.verbs.map((verb) => ({ ...verb, does: "acts" })) }, weights };
    expect(settleFounding({ ...stored, rules, script }, stored, "here")).toEqual({ ...stored, script });
  });
});
