import { describe, expect, it, onTestFinished, vi } from "vitest";
import { program } from "../../src/cli/program.js";
import { type Ended, emptyStoreIn, firstlight, folderWith } from "../support/shell.js";
import { type StandIn, startStandIn } from "../support/stand-in.js";

function expectOneLine({ code, out, err }: Ended, exit: number, message: RegExp): void {
  expect(err.trimEnd().split("\n")).toEqual([expect.stringMatching(message)]);
  expect({ code, out }).toEqual({ code: exit, out: "" });
}

async function standIn(): Promise<StandIn> {
  const server = await startStandIn();
  onTestFinished(server.close);
  return server;
}

describe("a wrong call", () => {
  it.each<[string, RegExp]>([
    ["run --tiks 5", /unknown option '--tiks'.*Did you mean --ticks/],
    ["rnu", /unknown command 'rnu'.*Did you mean run/],
    ["run --ticks ten", /--ticks.*Give a whole number/],
    ["run --villagers 1001", /from 1 to 1000/],
    ["run --pace 0", /from 0.01 to 10000/],
    ["run --profile refrence", /Did you mean "reference"/],
    ["run --config nowhere", /no config folder nowhere. Make one with/],
    ["ledger --format xml", /Allowed choices are table, jsonl, csv/],
    ["report --html .", /--html cannot write ".": give the name of a file/],
    ["bench --html nowhere/study.html", /--html cannot write .*no such file or directory/],
    ["judge", /missing required argument 'file'/],
    ["judge nowhere.json", /cannot read the answer in nowhere.json/],
    ["serve nowhere.json", /there is no file nowhere.json/],
  ])("%s exits with 2 and one line", async (line, message) => {
    expectOneLine(await firstlight(line.split(" ")), 2, message);
  });

  it("with a bad config value exits with 2 and one line", async () => {
    const config = folderWith({ "thought.json": { planning: { horizon: -1 } } });
    expectOneLine(await firstlight(["run", "--config", config]), 2, /thought.json: planning.horizon: .*at least 1/);
  });

  it("with a malformed DATABASE_URL never repeats its password", async () => {
    const ended = await firstlight(["report"], { env: { DATABASE_URL: "mysql://me:hunter2@localhost/db" } });
    expectOneLine(ended, 2, /DATABASE_URL is not a URL of the form postgres:/);
    expect(ended.err).not.toContain("hunter2");
  });
});

describe("a failure", () => {
  const run = (...flags: string[]): string[] => [
    ..."run --villagers 2 --json --data".split(" "),
    emptyStoreIn(),
    ...flags,
  ];

  it("to find a world exits with 1 and one line", async () => {
    expectOneLine(await firstlight(["report", "--data", "nowhere"]), 1, /no world in nowhere. Start one with/);
  });

  it("to reach Postgres exits with 1 and one line", async () => {
    const gone = await startStandIn();
    await gone.close();
    const env = { DATABASE_URL: `postgres://me@127.0.0.1:${gone.port}/db` };
    expectOneLine(await firstlight(["report"], { env }), 1, /cannot open Postgres at .*Check that it is up/);
  });

  it("to take a port exits with 1 and one line", async () => {
    const game = { game: "g", verbs: [{ name: "wait", args: {}, span: 5, does: "waits" }] };
    const args = ["serve", "game.json", "--port", String((await standIn()).port)];
    expectOneLine(await firstlight(args, { cwd: folderWith({ "game.json": game }) }), 1, /is in use.*another --port/);
  });

  it("to find a named model is said once, with the fix", async () => {
    const env = { OLLAMA_HOST: (await standIn()).url };
    const { err } = await firstlight(run("--ticks", "20", "--model", "absent:1b"), { env });
    expect(err.split("\n").filter((line) => line.includes("absent:1b"))).toEqual([expect.stringContaining("--pull")]);
    expect(err).not.toMatch(/^\s+at /m);
  });

  it("to reach the model server is said once, and the world goes on", async () => {
    const gone = await startStandIn();
    await gone.close();
    const { code, out, err } = await firstlight(run("--ticks", "20"), { env: { OLLAMA_HOST: gone.url } });
    const told = err.split("\n").filter((line) => line.includes(`:${gone.port}`));
    expect(told).toEqual([expect.stringContaining("Check that the server is running")]);
    expect(err).not.toMatch(/^\s+at /m);
    expect({ code, tick: JSON.parse(out).tick }).toEqual({ code: 0, tick: 20 });
  });
});

describe("help", () => {
  it("exits with 0, on standard output", async () => {
    expect(await firstlight(["--help"])).toMatchObject({ code: 0, out: expect.stringContaining("Example:"), err: "" });
  });

  it.each(program().commands.map((command) => command.name()))("for %s has an example that parses", (name) => {
    const root = program();
    const command = root.commands.find((one) => one.name() === name);
    let help = "";
    command?.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [, example = ""] = new RegExp(`Example:\\n.*? (${name} .+)`).exec(help) ?? [];
    const action = vi.fn();
    command?.action(action);
    root.parse(example.match(/"[^"]*"|\S+/g) ?? [], { from: "user" });
    expect(action).toHaveBeenCalled();
  });
});
