import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closingAfter } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { readModels } from "../../src/config/config.js";
import { openStore, type Store } from "../../src/store/store.js";
import { COMMANDS, SAMPLES, type Typed } from "../support/manual.js";
import { program } from "../support/servers.js";
import { type Ended, emptyStoreIn, firstlight, folderWith, MAIN, ROOT, shell, start } from "../support/shell.js";
import { type Asked, type Reply, type StandIn, startStandIn } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";

/** These never end, or measure for minutes. Each has a test of its own, and test/docs.test.ts parses them. */
const ENDLESS = ["worker", "serve", "bench"];
/** Nor is a line run that needs a server of the reader's, or a request that failed in the reader's world. */
const needsMore = ({ before, args }: Typed): boolean =>
  /\w=/.test(before) || args.includes("--host") || args.includes("--watch") || /^retry \d/.test(args.join(" "));

const RUNNABLE = COMMANDS.filter((typed) => !ENDLESS.includes(typed.args[0] ?? "") && !needsMore(typed)).filter(
  ({ args }, at, all) => all.findIndex((other) => String(other.args) === String(args)) === at,
);

const flagIn = (args: string[], flag: string): string | undefined =>
  args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;

const cwd = folderWith({ "package.json": { type: "module" }, "answer.json": { steps: [{ verb: "wait" }] } });
const world = join(cwd, ".firstlight");
const founded = folderWith();
let standIn: StandIn;
let store: Store;

beforeAll(async () => {
  const { generate, embed } = readModels(undefined);
  const named = RUNNABLE.flatMap(({ args }) =>
    ["--model", "--embed-model"].flatMap((flag) => flagIn(args, flag) ?? []),
  );
  const models = [...generate.choices, ...embed.choices].map(({ name }) => name);
  const tagged = named.map((name) => (name.includes(":") ? name : `${name}:latest`));
  // A written plan only waits. It comes slowly, so that habit gives the villagers something to remember.
  const answer = async (asked: Asked): Promise<Reply> => {
    if (!asked.choices) await nap(300);
    return sociable(asked);
  };
  standIn = await startStandIn({ answer, models: [...models, ...tagged] });

  for (const folder of ["examples", "exemplars"]) symlinkSync(join(ROOT, folder), join(cwd, folder));
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/firstlight"));
  emptyStoreIn(founded);
  // Lockstep gives the world some plans, however busy the machine is.
  for (const flags of ["--ticks 30 --lockstep", "--ticks 570 --pace max"]) {
    const run = ["run", ...flags.split(" "), "--data", founded];
    expect(await firstlight(run, { env: { OLLAMA_HOST: standIn.url } })).toMatchObject({ code: 0 });
  }
  cpSync(founded, world, { recursive: true });
  // Held open, so that each command reaches it as it would a running world's, and need not start it.
  store = await openStore({ data: world }, "run");
});

afterAll(() =>
  closingAfter(async (closer) => {
    closer.adopt(standIn);
    closer.adopt(store);
  }),
);

/** A run is cut short and given a new world, unless it is in lockstep. Any folder that a line names is there. */
function carryOut({ before, args }: Typed): Promise<Ended> {
  const [config, data] = [flagIn(args, "--config"), flagIn(args, "--data")];
  if (config) mkdirSync(join(cwd, config), { recursive: true });
  const runs = args[0] === "run";
  if (data && !runs && !existsSync(join(cwd, data))) cpSync(founded, join(cwd, data), { recursive: true });
  const port = args.includes("--port") ? ["--port", "0"] : [];
  // A world that a line founds by name is the one that the next lines read.
  const named = data && !existsSync(join(cwd, data)) ? join(cwd, data) : undefined;
  const needsPast = RUNNABLE.some((line) => data && flagIn(line.args, "--data") === data && line.args.includes("--at"));
  const length = needsPast ? ["--ticks", "2000", "--pace", "125"] : ["--ticks", "5"];
  const own = (): string[] => (args.includes("--lockstep") ? [] : ["--data", emptyStoreIn(named)]);
  const brief = runs ? [...length, ...own(), ...port] : [];
  if (args[0] === "fork") emptyStoreIn(join(cwd, flagIn(args, "--to") as string));
  // Another page may have made a folder of the same name.
  const setting = { cwd: args[0] === "init" ? folderWith() : cwd, env: { OLLAMA_HOST: standIn.url } };
  return start("sh", ["-c", `${before} node "$@"`, "sh", MAIN, ...args, ...brief], setting).ended;
}

describe("the manual", () => {
  it.each(RUNNABLE)("runs, in $page: $line", async (typed) => {
    const { code, out, err } = await carryOut(typed);
    const refusal = typed.args[0] === "judge" && out.includes("refused");
    expect(code, out + err).toBe(refusal ? 1 : 0);
    if (typed.line.includes("compare rumour")) expect(out).toMatch(/part at tick 6\..*Ander robbed Halla/s);
  });

  it.each(SAMPLES.filter(({ language }) => language === "sql"))("runs SQL sample %# of $page", async ({ code }) => {
    await store.sql(code);
  });

  it("connects psql as docs/ledger.md says", async () => {
    const { code = "" } = SAMPLES.find((sample) => sample.code.includes("door.json")) ?? {};
    const ended = await shell(code.replace(/^psql$/m, program("psql")), {
      cwd,
      input: "SELECT name FROM villager WHERE id = 1;\n\\d proposal\n",
    });
    expect(ended).toMatchObject({
      code: 0,
      err: expect.stringMatching(/^NOTICE: .*read-only copy.*\n$/),
      out: expect.stringMatching(/Halla.*prompt_sha256/s),
    });
  });

  const programs = SAMPLES.filter(({ language, code }) => language === "ts" && code.includes('from "firstlight"'));
  it.each(programs)("type-checks and runs TypeScript sample %# of $page", async ({ code }) => {
    const folder = join(cwd, `sample-${programs.findIndex((one) => one.code === code)}`);
    emptyStoreIn(join(folder, /data: "(.+?)"/.exec(code)?.[1] ?? ".firstlight"));
    writeFileSync(join(folder, "sample.ts"), code);
    const strict = "--strict --skipLibCheck --module nodenext --target es2025 --types node";
    const compile = `"${ROOT}node_modules/.bin/tsc" ${strict} --typeRoots "${ROOT}node_modules/@types" sample.ts`;
    const ended = await shell(`${compile} && exec node sample.js`, { cwd: folder, env: { OLLAMA_HOST: standIn.url } });
    expect(ended.code, ended.out + ended.err).toBe(0);
  });
});
