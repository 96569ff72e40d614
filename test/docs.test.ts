// What can be checked without a world. test/real/docs.test.ts runs the commands, the SQL and the TypeScript.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { checked } from "../src/base/validate.js";
import { program } from "../src/cli/program.js";
import { readVillage, villageGame } from "../src/cli/village.js";
import { readGame, readModels, readSettings } from "../src/config/config.js";
import { readJson } from "../src/config/files.js";
import { callUnder } from "../src/serve/messages.js";
import { villageFrom } from "../src/sim/game.js";
import { COLUMNS } from "../src/store/tables/proposal.js";
import { COMMANDS, PAGES, proseOf, SAMPLES, textOf } from "./support/manual.js";
import { folderWith, ROOT } from "./support/shell.js";

const anchorsOf = (page: string): string[] =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

describe.each(PAGES)("%s", (page) => {
  it("links only to files and headings that exist", () => {
    const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it("names only paths that exist", () => {
    const named = /(?<=[`\s])(?:src|test|bench|configs|docs|examples|exemplars|migrations|scripts)\/[\w./-]*[\w/]/g;
    expect((textOf(page).match(named) ?? []).filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  });

  it("shows settings that Firstlight accepts", () => {
    const files = SAMPLES.filter((sample) => sample.page === page && /\.\w+$/.test(sample.title ?? ""));
    const folder = folderWith(Object.fromEntries(files.map(({ title, code }) => [title, code])));
    const village = readVillage(folder);
    villageFrom(undefined, { ...village, village });
    readModels(folder);
    const own = existsSync(join(folder, "profiles.json")) ? Object.keys(readJson(join(folder, "profiles.json"))) : [];
    for (const profile of ["default", ...own]) readSettings(folder, profile, villageGame(folder));

    for (const { title, code } of SAMPLES.filter((sample) => sample.page === page && sample.language === "json")) {
      // A sample may show one key of a file.
      const whole = code.startsWith('"') ? `{${code}}` : code;
      const sample = readJson(join(folderWith({ "sample.json": whole }), "sample.json"));
      if (title === "boundary") checked(callUnder(readGame(join(folder, "game.json")).verbs), sample, page);
      if (!title && (sample.generate || sample.embed)) readModels(folderWith({ "models.json": whole }));
    }
  });
});

describe("the manual", () => {
  it.each(COMMANDS.filter(({ args }) => !args.includes("--help")))("parses, in $page: $line", ({ args }) => {
    const root = program();
    const action = vi.fn();
    for (const command of root.commands) command.action(action);
    root.parse(args, { from: "user" });
    expect(action).toHaveBeenCalled();
  });

  it("lists every command and flag in docs/commands.md, and no flag that is gone", () => {
    const { commands } = program();
    const flags = new Set(["--help", ...commands.flatMap(({ options }) => options.map(({ long }) => long))]);
    expect(new Set(proseOf("docs/commands.md").match(/--[a-z][a-z-]*/g))).toEqual(flags);
    expect(anchorsOf("docs/commands.md")).toEqual(expect.arrayContaining(commands.map((command) => command.name())));
  });

  it("describes each column in docs/ledger.md", () => {
    expect(COLUMNS.filter((column) => !proseOf("docs/ledger.md").includes(`| \`${column}\``))).toEqual([]);
  });
});
