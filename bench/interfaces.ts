// Times each command, route and library call, with a scripted model: npx tsx bench/interfaces.ts [small] [large]
// Run `npm run build` first.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as breathe } from "node:timers/promises";
import { closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { villageGame } from "../src/cli/village.js";
import { readGame } from "../src/config/config.js";
import { openPage, openPlanner, type PlannerOptions } from "../src/index.js";
import { remoteGame } from "../src/serve/remote-world.js";
import { gameRoutes } from "../src/serve/routes.js";
import { startStandIn } from "../test/support/stand-in.js";
import { sociable } from "../test/support/villager-script.js";
import { fillLedger } from "./fill-ledger.js";

const SIZES = { small: { villagers: 24, rows: 1000 }, large: { villagers: 240, rows: 1_000_000 } };
const PEAK = `data:text/javascript,import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

const NO_WORLD = ["--help", "judge answer.json", "judge answer.json --profile reference", "settings", "init mine"];
const ON_A_WORLD = [
  ...["run --ticks 0", "report", "ledger --last 20", "ledger --villager Halla", "ledger --check law"],
  ...["ledger", "ledger --format jsonl", "ledger --format csv", "recall --villager Halla food", "recall --spread"],
  ...["ask --villager Halla", "retry", "doctor", "rejudge", "export all.jsonl"],
];

const model = await startStandIn({ answer: sociable });
const env = { OLLAMA_HOST: model.url };
const quiet = { info: (): void => {}, warn: (): void => {} };

function show(what: string, ms: number, peakKiB: number = process.resourceUsage().maxRSS): void {
  console.log(`${ms.toFixed(ms < 10 ? 2 : 0).padStart(9)} ms ${(peakKiB / 1024).toFixed(0).padStart(6)} MiB  ${what}`);
}

async function timed<Result>(what: string, work: () => Result, times = 1): Promise<Awaited<Result>> {
  const took: number[] = [];
  for (;;) {
    const began = performance.now();
    const result = await work();
    took.push(performance.now() - began);
    if (took.length === times) {
      show(times > 1 ? `${what} (median of ${times})` : what, took.sort((a, b) => a - b)[times >> 1] ?? 0);
      return result;
    }
    await breathe();
  }
}

async function command(line: string, cwd: string): Promise<void> {
  const began = performance.now();
  const args = ["--import", PEAK, shipped("dist/cli/main.js"), ...line.split(" ")];
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "ignore", "pipe", "pipe"] });
  const [said, peak, [code]] = await Promise.all([
    text(child.stderr as Readable),
    text(child.stdio[3] as Readable),
    once(child, "close"),
  ]);
  show(
    code === 0 ? line : `${line} FAILED: ${said.trim().split("\n").at(-1)}`,
    performance.now() - began,
    Number(peak),
  );
}

async function request(url: string, body?: object): Promise<void> {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, post);
  if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
  // A stream of events has no end.
  if (response.headers.get("content-type")?.includes("event-stream")) await response.body?.cancel();
  else await response.body?.pipeTo(new WritableStream());
}

function village(options: PlannerOptions): Promise<void> {
  return closingAfter(async (closer) => {
    const planner = closer.adopt(await timed("openPlanner", () => openPlanner(villageGame(undefined, {}), options)));
    await timed("a tick and its boundary", () => planner.boundary(planner.world.tick(planner.orders)), 201);
    await timed("status", planner.status, 21);
    await timed("settle", planner.settle);
    await timed("save", planner.save, 5);
    await timed("report", planner.report);

    const page = closer.adopt(await timed("openPage", () => openPage(planner, { port: 0, map: planner.world })));
    const { paths } = (await (await fetch(`${page.address}/openapi.json`)).json()) as { paths: Record<string, object> };
    for (const [path, methods] of Object.entries(paths)) {
      if (!("get" in methods)) continue;
      const url = page.address + path.replace("{id}", "1");
      await timed(`GET ${path}`, () => request(url)).catch((error) => console.log(`FAILED: ${error.message}`));
    }
    const posts = { "/api/villagers/1/recall": { question: "food" }, "/api/failures/retry": {} };
    for (const [path, body] of Object.entries(posts))
      await timed(`POST ${path}`, () => request(page.address + path, body));
    await page.close();
    await timed("close", planner.close);
  });
}

function served(villagers: number, options: PlannerOptions): Promise<void> {
  return closingAfter(async (closer) => {
    const game = readGame(shipped("examples/http/game.json"));
    const planner = closer.adopt(await openPlanner(remoteGame(game), options));
    const { address } = closer.adopt(await openPage(planner, { port: 0, routes: gameRoutes(planner, game.verbs) }));
    const view = { sees: [{ id: 1 }, { id: 2 }], facts: { weather: "sun" }, sets: { trees: ["plum"], basket: [] } };
    const characters = Array.from({ length: villagers }, (_, at) => ({ id: at + 1, name: `No ${at + 1}`, view }));
    const cross = (call: object) => (): Promise<void> =>
      request(`${address}/api/game/boundary`, { tick: planner.tick + 1, ...call });
    await timed("POST /api/game/boundary, every view sent", cross({ characters }), 101);
    await timed("POST /api/game/boundary, nothing changed", cross({}), 101);
    await timed("GET /api/game", () => request(`${address}/api/game`), 21);
  });
}

async function measure({ villagers, rows }: typeof SIZES.small, cwd: string): Promise<void> {
  console.log(`\n${villagers} villagers, ${rows} rows. Commands, each with its own peak memory:`);
  writeFileSync(join(cwd, "answer.json"), '{"steps":[{"verb":"wait"}]}');
  for (const line of [...NO_WORLD, `run --ticks 600 --pace 100 --villagers ${villagers}`, "replay"])
    await command(line, cwd);
  const data = join(cwd, ".firstlight");
  await timed("(filling the ledger)", () => fillLedger(data, rows));
  for (const line of ON_A_WORLD) await command(line, cwd);

  console.log("Library calls and routes, with this process's peak memory so far:");
  await village({ data, env, log: quiet });
  await served(villagers, { data: join(cwd, "served"), env, log: quiet });
}

const chosen = Object.entries(SIZES).filter(([name]) => process.argv.length === 2 || process.argv.includes(name));
await closingAfter(async (closer) => {
  closer.adopt(model);
  for (const [, size] of chosen) {
    const cwd = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
    closer.defer(() => rmSync(cwd, { recursive: true }));
    await measure(size, cwd);
  }
});
