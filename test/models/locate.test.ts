import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { installHint } from "../../src/models/ollama/install.js";
import { config, deadEnd, EMBEDDER, failureOf, GENERATOR, never, open, scratch, standIn } from "./rig.js";

/** Lists the usual models, and writes down how it was started. */
const OLLAMA = `#!${process.execPath}
const models = ${JSON.stringify([GENERATOR, EMBEDDER])}.map((name) => ({ name, digest: "0".repeat(64) }));
require("fs").appendFileSync(process.env.STARTS, JSON.stringify({ pid: process.pid, ppid: process.ppid, env: process.env }) + "\\n");
process.on("SIGTERM", () => process.env.STUBBORN || process.exit());
require("http").createServer((_, response) => response.end(JSON.stringify({ version: "1", models })))
  .listen(process.env.OLLAMA_HOST.split(":")[1], "127.0.0.1");`;

const conda = (ending = ""): string => `#!${process.execPath}
const fs = require("fs"), bin = process.argv[process.argv.indexOf("--prefix") + 1] + "/bin";
fs.mkdirSync(bin, { recursive: true });
fs.writeFileSync(bin + "/ollama", ${JSON.stringify(OLLAMA)}, { mode: 0o755 });
${ending}`;

interface Start {
  pid: number;
  ppid: number;
  env: Record<string, string>;
}

/** A machine whose PATH holds only these programs. */
function machine(programs: Record<string, string>): { env: Record<string, string>; cache: string; starts(): Start[] } {
  const home = scratch();
  const env = { PATH: join(home, "bin"), FIRSTLIGHT_CACHE: join(home, "my cache"), STARTS: join(home, "starts") };
  mkdirSync(env.PATH);
  writeFileSync(env.STARTS, "");
  for (const [name, text] of Object.entries(programs)) writeFileSync(join(env.PATH, name), text, { mode: 0o755 });
  const lines = (): string[] => readFileSync(env.STARTS, "utf8").split("\n").filter(Boolean);
  return { env, cache: env.FIRSTLIGHT_CACHE, starts: () => lines().map((line) => JSON.parse(line)) };
}

function gone(start: Start | undefined): Promise<void> {
  const url = `http://${start?.env.OLLAMA_HOST}`;
  return vi.waitFor(() => expect(fetch(url)).rejects.toThrow(), { timeout: 5000 });
}

it("says how to get Ollama when there is none, and uses one that appears later", async () => {
  const first = await standIn();
  await first.close();
  const source = await open({ usualHost: first.url });
  expect((await failureOf(source.ready(never))).message).toContain(installHint(process.platform));
  await standIn({ port: first.port });
  expect((await source.ready(never)).generator.pin.name).toBe(GENERATOR);
});

describe.skipIf(process.platform === "win32")("a server of our own", () => {
  it("is not started when OLLAMA_HOST is set, or when one answers at the usual address", async () => {
    const { env, starts } = machine({ ollama: OLLAMA });
    await failureOf((await open({ env: { ...env, OLLAMA_HOST: await deadEnd() } })).ready(never));
    await (await open({ env, usualHost: (await standIn()).url })).ready(never);
    expect(starts()).toEqual([]);
  });

  it("is started once from PATH, on loopback, with the user's own store, and in silence", async () => {
    const [{ env, starts }, progress] = [machine({ ollama: OLLAMA, micromamba: conda() }), vi.fn()];
    const source = await open({ env, progress });
    await Promise.all([source.ready(never), source.ready(never)]);
    const host = expect.stringMatching(/^127\.0\.0\.1:(?!11434)/);
    expect(starts()).toMatchObject([
      { env: { OLLAMA_HOST: host, OLLAMA_MAX_LOADED_MODELS: "1", OLLAMA_NO_CLOUD: "1" } },
    ]);
    expect([starts()[0]?.env.OLLAMA_MODELS, progress.mock.calls]).toEqual([undefined, []]);
  });

  it("is stopped by close, even if it ignores the request", async () => {
    const { env, starts } = machine({ ollama: OLLAMA });
    const source = await open({ env: { ...env, STUBBORN: "1" } });
    await source.ready(never);
    await source.close();
    await gone(starts()[0]);
    await failureOf(source.ready(never));
    expect(starts()).toHaveLength(1);
  });

  it.each(["pid", "ppid"] as const)("is started again after a kill of its %s", async (which) => {
    const { env, starts } = machine({ ollama: OLLAMA });
    const source = await open({ env });
    await source.ready(never);
    process.kill((starts()[0] as Start)[which], "SIGKILL");
    await gone(starts()[0]);
    await source.ready(never);
    expect(starts()).toHaveLength(2);
  });

  it("lives through a Ctrl-C to our process group, and does not outlive our kill -9", async () => {
    const { env, starts } = machine({ ollama: OLLAMA });
    const script = `
      import { openModels } from ${JSON.stringify(new URL("../../src/models/source.ts", import.meta.url))};
      const source = openModels(${JSON.stringify({ config, env, engine: "ollama", usualHost: await deadEnd() })});
      const ready = () => source.ready(new AbortController().signal).then(() => console.log("ready"));
      process.on("SIGINT", () => setTimeout(ready, 200));
      setInterval(() => {}, 1000);
      await ready();`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script];
    const owner = spawn(process.execPath, args, { detached: true, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void owner.kill("SIGKILL"));
    await once(owner.stdout, "data");
    process.kill(-(owner.pid as number), "SIGINT");
    await once(owner.stdout, "data");
    expect(starts()).toHaveLength(1);
    owner.kill("SIGKILL");
    await gone(starts()[0]);
  });

  it("quotes the log when it dies at once", async () => {
    const { env } = machine({ ollama: `#!${process.execPath}\nconsole.error("Error: no disk");` });
    expect((await failureOf((await open({ env })).ready(never))).message).toMatch(/no disk.*ollama\.log/);
  });

  it("is installed into the cache once, saying so, and keeps its models there", async () => {
    const [{ env, cache, starts }, progress] = [machine({ mamba: conda() }), vi.fn()];
    await (await open({ env, progress })).ready(never);
    await (await open({ env, progress })).ready(never);
    expect(progress.mock.calls).toEqual([[{ task: `installing Ollama from conda-forge into ${cache}/ollama` }]]);
    expect(starts()[0]?.env.OLLAMA_MODELS).toBe(join(cache, "models"));
  });

  it("leaves nothing behind from an install that fails, and does not repeat it on the next probe", async () => {
    const { env, cache } = machine({ conda: conda('console.error("disk full"); process.exit(1);') });
    const progress = vi.fn();
    const source = await open({ env, progress });
    await failureOf(source.ready(never));
    expect((await failureOf(source.ready(never))).message).toContain("installing one failed (disk full)");
    expect([readdirSync(cache), progress.mock.calls.length]).toEqual([[], 1]);
  });
});
