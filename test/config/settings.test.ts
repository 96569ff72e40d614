import { describe, expect, it } from "vitest";
import { Misuse } from "../../src/base/errors.js";
import { readVillage, villageGame } from "../../src/cli/village.js";
import type { Settings } from "../../src/config/config.js";
import { readGame, readModels, readSettings } from "../../src/config/config.js";
import { villageFrom } from "../../src/sim/game.js";
import { VILLAGE_WORDING } from "../../src/sim/wording.js";
import { folderWith } from "../support/shell.js";

type Files = Parameters<typeof folderWith>[0];

/** Everything that a run reads before it opens a store. */
function read(files: Files): { village: ReturnType<typeof readVillage> } & Settings {
  const folder = folderWith(files);
  const village = readVillage(folder);
  villageFrom(undefined, { ...village, village });
  readModels(folder);
  return { village, ...readSettings(folder, "default", villageGame(folder)) };
}

const withTemplate = (text: string): Files => ({
  "profiles.json": { default: { template: "mine.tmpl" } },
  "mine.tmpl": text,
});
const castOf = (...names: string[]): object => ({ cast: names.map((name) => ({ name, persona: "Shy." })) });

describe("a folder of settings", () => {
  it("needs only the keys that differ", () => {
    const shipped = read({});
    const own = read({ "thought.json": { retrieval: { k: 3 } } });
    expect(own.retrieval).toEqual({ ...shipped.retrieval, k: 3 });
    expect(own.village).toEqual(shipped.village);
  });

  it("makes a village of everybody in its cast, unless it gives a number", () => {
    expect(read({ "cast.json": castOf("Ann", "Bo") }).village.villagers).toBe(2);
    expect(read({ "cast.json": castOf("Ann", "Bo"), "village.json": { villagers: 5 } }).village.villagers).toBe(5);
  });

  it("starts a new profile from the default one", () => {
    const folder = folderWith({ "profiles.json": { warm: { temperature: 1.5 } } });
    const { profile } = readSettings(folder, "warm", villageGame(folder));
    expect(profile).toEqual({ ...read({}).profile, temperature: 1.5 });
  });

  it("takes its rewordings and cues from the game, unless the folder has a reflection question", () => {
    expect(read({})).toMatchObject({ rewordings: VILLAGE_WORDING.memories, cues: VILLAGE_WORDING.cues });
    expect(read({ "thought.json": { reflection: { question: "why" } } }).cues.reflection).toBe("why");
  });

  it("reads files as people save them", () => {
    const clean = { "cast.json": castOf("Zoë"), "map.txt": "H..*\n....\n", ...withTemplate("{{name}}\n{{trait}}\n") };
    const saved = {
      "cast.json": '\uFEFF// mine\r\n{ "cast": [{ "name": " Zoe\u0308", "persona": "Shy.", },], }\r\n',
      "map.txt": "\uFEFFH..*  \r\n....\r\n",
      ...withTemplate("\uFEFF{{name}} \r\n{{trait}}\t\r\n"),
    };
    expect(read(saved)).toEqual(read(clean));
  });

  it("takes names of any script", () => {
    const names = ["Jean-Luc", "O’Brien", "Dr. No", "李明", "ジョン・スミス", "Ольга", "अनीता", "علی\u200cرضا"];
    expect(read({ "cast.json": castOf(...names) }).village.cast.map(({ name }) => name)).toEqual(names);
  });

  it("leaves a spare copy alone", () => {
    expect(read({ "cast.json": castOf("Ann"), "cast2.json": "draft" }).village.villagers).toBe(1);
  });

  it.each<[string, Files, RegExp]>([
    ["a misspelt key", { "thought.json": { planning: { horizen: 9 } } }, /thought.json: planning: .*mean "horizon"/],
    ["a key like no other", { "law.json": { weather: 1 } }, /law.json: unknown key "weather". The keys here are rules/],
    ["a misspelt file", { "thougt.json": {} }, /thougt.json .* Did you mean thought.json/],
    ["a hidden extension", { "map.txt.txt": "H" }, /Did you mean map.txt/],
    ["a wrong type", { "village.json": { seed: "7" } }, /village.json: seed: expected number, .*found "7"/],
    ["a value out of range", { "village.json": { eyes: { range: 99 } } }, /eyes.range: .* at most 32 \(found 99\)/],
    ["a missing key", { "cast.json": { cast: [{ name: "Ann" }] } }, /cast\[0\].persona: expected string, .* missing/],
    ["a wrong word", { "profiles.json": { default: { form: "short" } } }, /default.form: expected one of "choice"/],
    ["broken JSON", { "law.json": '{\n  "rules" []\n}' }, /law.json: line 2, column 11: colon expected/],
    ["a repeated key", { "village.json": '{"seed": 1, "seed": 2}' }, /line 1, column 13: the key "seed" comes twice/],
    ["a list for an object", { "cast.json": [] }, /cast.json: line 1, column 1: expected an object/],
    ["an empty file", { "cast.json": "\n" }, /cast.json: it is empty/],
    ["another encoding", { "cast.json": Buffer.from("\uFEFF{}", "utf16le") }, /cast.json: it is not UTF-8/],
    ["a name that would end a step", { "cast.json": castOf("Ann, Jr") }, /cast\[0\].name: expected a name of letters/],
    ["a NUL", { "cast.json": { cast: [{ name: "A", persona: "a\0" }] } }, /cast.json: cast\[0\].persona: .* no NUL/],
    ["a rule on no verb", { "law.json": { rules: [{ name: "x", verb: "tak", times: 1 }] } }, /\].verb: .*mean "take"/],
    ["a rule that binds nothing", { "law.json": { rules: [{ name: "x" }] } }, /rules\[0\]: expected one of not_self/],
    ["an unknown field", withTemplate("{{persna}}"), /mine.tmpl: .* Did you mean "persona"/],
    ["an open section", withTemplate("{{#sees}}"), /mine.tmpl: Unclosed section "sees"/],
    ["a missing template", { "profiles.json": { default: { template: "x.tmpl" } } }, /default.template: .* x.tmpl/],
    [
      "an object form with no template",
      { "profiles.json": { mine: { form: "object" } } },
      /mine.template: .*needs one/,
    ],
    [
      "a missing adapter",
      { "models.json": { generate: { choices: [{ name: "a", adapter: "x.gguf" }] } } },
      /no adapter x/,
    ],
    ["a wrong tile", { "map.txt": "H..\n.x." }, /map.txt line 2, column 2: "x" is not a tile/],
    ["a map too small for its cast", { "map.txt": "H*" }, /map.txt/],
    ["a map too large", { "map.txt": ".".repeat(257) }, /257 by 1 cells: cut it to 256/],
    ["a file too large", { "cast.json": "x".repeat(4 * 2 ** 20 + 1) }, /over the limit of 4 MiB/],
    ["a persona too long", { "cast.json": { cast: [{ name: "A", persona: "a".repeat(4001) }] } }, /at most 4000/],
    ["a cast too large", { "cast.json": castOf(...Array.from({ length: 50_000 }, (_, n) => `n${n}`)) }, /at most 1000/],
    ["endless nesting", { "law.json": "[".repeat(100_000) }, /law.json: its brackets are nested too deeply/],
  ])("refuses %s in one line that says where", (_mistake, files, message) => {
    expect(() => read(files)).toThrow(expect.objectContaining({ message: expect.stringMatching(message) }));
    expect(() => read(files)).toThrow(Misuse);
  });
});

describe("the file of a served game", () => {
  const wait = { name: "wait", args: {}, span: 5, does: "waits" };
  const using = (type: string): object => ({ ...wait, name: `use_${type}`, args: { it: { type } } });

  it.each<[string, object, RegExp]>([
    ["a misspelt key", { verbs: [{ ...wait, spam: 1 }] }, /verbs\[0\]: unknown key "spam". Did you mean "span"/],
    ["a verb of two words", { verbs: [{ ...wait, name: "pick up" }] }, /verbs\[0\].name: .* such as pick_up/],
    ["a misspelt placeholder", { verbs: [{ ...using("body"), does: "uses {itt}" }] }, /does: .*Did you mean "it"/],
    ["a verb twice", { verbs: [wait, wait] }, /verbs: expected each verb once/],
    ["an unknown type", { verbs: [using("item")] }, /verbs\[0\].args.it.type: .*choice/],
    ["one name for two types", { verbs: [using("body"), using("cell")] }, /the same type/],
    ["a rule on no verb", { verbs: [wait], rules: [{ name: "x", verb: "dance", times: 1 }] }, /Choose from wait/],
  ])("refuses %s", (_mistake, game, message) => {
    expect(() => readGame(`${folderWith({ "game.json": { game: "g", ...game } })}/game.json`)).toThrow(message);
  });
});
