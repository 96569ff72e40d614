import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "jsonc-parser";
import { beforeAll, describe, expect, it } from "vitest";
import { SETTINGS_FILES } from "../../src/cli/commands/init.js";
import { firstlight, folderWith } from "../support/shell.js";

const folder = join(folderWith(), "my village");
const fileIn = (name: string): Record<string, unknown> => parse(readFileSync(join(folder, name), "utf8"));
const editorAccepts = (name: string, content: object): boolean =>
  new Ajv({ strict: false, validateFormats: false }).validate(fileIn(String(fileIn(name).$schema)), content);

beforeAll(async () => {
  expect(await firstlight(["init", folder])).toMatchObject({ code: 0, err: "" });
});

describe("init", () => {
  it("writes settings that change nothing", async () => {
    const own = await firstlight(["settings", "--json", "--config", folder]);
    expect(own).toEqual(await firstlight(["settings", "--json"]));
    expect(own.code).toBe(0);
  });

  it.each(Object.keys(SETTINGS_FILES))("points %s at a schema that accepts it, whole or emptied", (name) => {
    expect(editorAccepts(name, fileIn(name))).toBe(true);
    expect(editorAccepts(name, {})).toBe(true);
  });

  it("writes schemas that mark a mistake, and let a part stand", () => {
    expect(editorAccepts("thought.json", { planning: { horizon: 90 } })).toBe(true);
    expect(editorAccepts("thought.json", { planning: { horizen: 90 } })).toBe(false);
    expect(editorAccepts("profiles.json", { warm: { narrow: { steps: 2 } } })).toBe(true);
    expect(editorAccepts("cast.json", { cast: [{ name: "李明", persona: "Shy." }] })).toBe(true);
    expect(editorAccepts("cast.json", { cast: [{ name: "Ann" }] })).toBe(false);
  });

  it("overwrites nothing", async () => {
    expect(await firstlight(["init", folder])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/overwrites nothing/),
    });
  });
});
