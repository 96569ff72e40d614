import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { applyEdits, modify } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { Misuse, messageOf } from "../../src/base/errors.js";
import { shipped } from "../../src/base/package.js";
import { villageGame } from "../../src/cli/village.js";
import { readModels, readSettings, type Settings } from "../../src/config/config.js";
import { folderWith } from "../support/shell.js";

type Files = Record<string, string | object>;

/** The files that `init` wrote in release 0.1.0, by name. */
const INIT: Record<string, string> = JSON.parse(
  gunzipSync(readFileSync(shipped("test/fixtures/init-0.1.0.json.gz"))).toString(),
);

function read(files: Files, profile = "default"): Settings {
  const folder = folderWith(files);
  readModels(folder);
  return readSettings(folder, profile, villageGame(folder));
}

/** The file that is refused, and the keys that its message says to delete. */
function stepFor(files: Files): { file: string; keys: string[] } {
  try {
    read(files);
  } catch (error) {
    expect(error).toBeInstanceOf(Misuse);
    const [, file = "", keys = ""] = /(\w+\.json) .* Delete (.*?)\. If .*CHANGELOG\.md/.exec(messageOf(error)) ?? [];
    return { file, keys: keys.split(", ") };
  }
  throw new Error("it was not refused");
}

describe("a folder that release 0.1.0's init wrote", () => {
  it("works once each of two messages has been followed", () => {
    const files = { ...INIT };
    for (const name of ["thought.json", "profiles.json"]) {
      const { file, keys } = stepFor(files);
      expect(file).toBe(name);
      const without = (text: string, key: string): string =>
        applyEdits(text, modify(text, key.split("."), undefined, {}));
      files[name] = keys.reduce(without, files[name] as string);
    }
    expect(read(files)).toMatchObject({
      profile: { form: "choice", template: null },
      line: { template: null },
      reflection: { template: null },
    });
    expect(read(files, "detailed").profile).toMatchObject({ form: "object", narrow: { steps: 3 } });
    expect(read(files, "reference").profile).toEqual(read({}, "reference").profile);
  });

  it("has the new defaults once those two files are deleted", () => {
    const { "thought.json": _thought, "profiles.json": _profiles, ...rest } = INIT;
    expect(read(rest)).toEqual(read({}));
  });
});

it.each<[string, object, string[]]>([
  ["profiles.json", { mine: { form: "terse", template: "a.tmpl" } }, ["mine.form", "mine.template"]],
  ["profiles.json", { default: { examples: [{ prompt: "a", answer: "b" }] } }, ["default.examples"]],
  ["profiles.json", { default: { fold: [] }, warm: { raw: false } }, ["default.fold", "warm.raw"]],
  ["profiles.json", { warm: { narrow: { steps: 2 } } }, ["warm.narrow"]],
  ["profiles.json", { detailed: { narrow: { company: 2 } } }, ["detailed.narrow.company"]],
  ["thought.json", { speech: { examples: [] } }, ["speech.examples"]],
  ["thought.json", { reflection: { statements: 2 } }, ["reflection.statements"]],
])("%s with %j is told to delete %j", (file, content, keys) => {
  expect(stepFor({ [file]: content })).toEqual({ file, keys });
});
