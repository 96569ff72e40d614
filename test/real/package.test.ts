import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { emptyStoreIn, folderWith, ROOT, type Setting, shell, start } from "../support/shell.js";
import { type StandIn, startStandIn } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";

const clone = folderWith();
let standIn: StandIn;

function inFolder(cwd: string): Setting {
  const quick = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };
  // The developer's own registry and cache, which `npm run` has put in the environment.
  const { npm_config_registry, npm_config_cache } = process.env;
  return { cwd, env: { ...quick, npm_config_registry, npm_config_cache, OLLAMA_HOST: standIn.url } };
}

async function succeed(line: string, cwd: string): Promise<string> {
  const { code, out, err } = await shell(line, inFolder(cwd));
  expect(code, `${line}\n${out}${err}`).toBe(0);
  return out;
}

/** Runs the village until it has a plan, loads its page, and presses Ctrl-C. Gives what it printed. */
async function runVillage(line: string, cwd: string): Promise<string> {
  const run = start("sh", ["-c", `exec ${line} --villagers 3 --port 0 --json`], { ...inFolder(cwd), detached: true });
  try {
    const [, address] = await run.says(/the page is at (\S+)\s/);
    const script = /src="([^"]+\.js)"/.exec(await (await fetch(address)).text())?.[1] ?? "none";
    expect((await fetch(new URL(script, address))).status).toBe(200);
    await run.says(/ plans /);
  } finally {
    // A terminal sends it to the whole group.
    process.kill(-Number(run.child.pid), "SIGINT");
  }
  const { out } = await run.ended;
  expect(JSON.parse(out).accepted).toBeGreaterThan(0);
  return out;
}

beforeAll(async () => {
  standIn = await startStandIn({ answer: sociable });
  // The working tree, so that what is tested need not be committed yet.
  const files = (await succeed("git ls-files -z --cached --others --exclude-standard", ROOT)).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(clone, file));
  await succeed(
    "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm all",
    clone,
  );
});

afterAll(() => standIn.close());

describe("the package", { timeout: 300_000 }, () => {
  it("installs, builds and runs on npm start alone, printing only its JSON", async () => {
    emptyStoreIn(join(clone, ".firstlight"));
    const { tick } = JSON.parse(await runVillage("npm start -s --", clone));
    expect(JSON.parse(await succeed("npx --offline firstlight report --json", clone))).toMatchObject({ tick });
  });

  it("locks no package that would warn of this Node on a first install", async () => {
    const { code, err } = await shell("npm ci --dry-run --ignore-scripts", inFolder(clone));
    expect({ code, err }).toEqual({ code: 0, err: "" });
  });

  it("runs from a tarball, with its files, its types and hints that work", async () => {
    const project = folderWith({ "package.json": { type: "module" } });
    await succeed(`npm pack --pack-destination "${project}"`, clone);
    await succeed("npm install --omit=optional ./firstlight-*.tgz @types/node@26", project);
    const installed = join(project, "node_modules/firstlight");
    for (const folder of ["configs", "migrations", "exemplars"].filter((name) => existsSync(join(ROOT, name))))
      expect(readdirSync(join(installed, folder))).toEqual(readdirSync(join(ROOT, folder)));

    const hint = /Run them with: (.*)/.exec(await succeed("npx --offline firstlight init mine", project))?.[1];
    expect(hint).toBe("npx firstlight run --config mine --data mine/world");
    await runVillage(String(hint), project);

    cpSync(join(installed, "examples/tavern"), project, { recursive: true });
    const strict = "--strict --noUncheckedIndexedAccess --module nodenext --target es2025 --types node";
    await succeed(
      `"${ROOT}node_modules/.bin/tsc" ${strict} --noEmit --allowImportingTsExtensions play.ts watch.ts`,
      project,
    );
    expect(await succeed(`node watch.ts 1 3 "${emptyStoreIn()}"`, project)).toContain("3 ticks");
  });

  it("runs from a git URL, and without its optional engine when a server is named", async () => {
    const project = folderWith({ "package.json": {} });
    await succeed(`npm install --omit=optional "git+${pathToFileURL(clone)}"`, project);
    emptyStoreIn(join(project, ".firstlight"));
    await runVillage("npx --offline firstlight run", project);
  });
});
