// What the page costs. Build first, and have Chromium on PATH.
//   npx tsx bench/page.ts [--rows 1000000]         first paint, and the API over a long ledger
//   npx tsx bench/page.ts --round [--ticks 3000]   the round on the real model, with and without an open page

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Closer, closingAfter } from "../src/base/closer.js";
import { nap } from "../src/base/wait.js";
import { total } from "../src/measure/round.js";
import { spreadOf } from "../src/measure/spread.js";
import { openStore } from "../src/store/store.js";
import type { Now } from "../src/web/shapes.js";
import { launchBrowser, setHidden } from "../test/support/browser.js";
import { type PageRun, startPageRun } from "../test/support/page-run.js";
import { foundOldWorld } from "./fill-ledger.js";

const TIMES = 9;
/** Short, since a shared machine changes its speed within a minute. */
const TURN_TICKS = 80;
const viewport = { width: 1280, height: 800 };

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string", default: "1000000" },
    round: { type: "boolean" },
    ticks: { type: "string", default: "3000" },
  },
});

async function scratch(closer: Closer): Promise<string> {
  const data = await mkdtemp(join(tmpdir(), "firstlight-bench-"));
  closer.defer(() => rm(data, { recursive: true, force: true }));
  return data;
}

async function runIn(closer: Closer, data: string, ...args: string[]): Promise<PageRun> {
  const run = await startPageRun(["run", "--data", data, "--port", "0", ...args]);
  closer.defer(run.stop);
  return run;
}

async function time(what: string, once: () => Promise<number>): Promise<void> {
  const times: number[] = [];
  while (times.length < TIMES) times.push(await once());
  console.log(
    `${spreadOf(times)?.median.toFixed(0).padStart(6)} ${Math.max(...times)
      .toFixed(0)
      .padStart(6)}  ${what}`,
  );
}

async function paintAndPages(closer: Closer, rows: number): Promise<void> {
  const data = await scratch(closer);
  await foundOldWorld(data, rows);
  const run = await runIn(closer, data, "--no-worker");
  const name = encodeURIComponent((await run.api<Now>("now")).standings[0]?.name ?? "");

  console.log(`median  worst  (ms, of ${TIMES}, with ${rows} rows)`);
  const filters = [
    ...["", `before=${Math.ceil(rows / 2)}`, `villager=${name}`, "verdict=refused", "failed=law", "kind=reflection"],
    ...[`villager=${name}&failed=shape`, `villager=${name}&kind=step`, "kind=line&failed=law"],
    "verdict=accepted&failed=shape",
  ];
  for (const path of [
    ...filters.map((filter) => `ledger?${filter}`),
    "ledger/1",
    "refusals",
    "villagers/1",
    "timeline",
  ]) {
    await time(`/api/${path}`, async () => {
      const began = performance.now();
      const { error } = await run.api<{ error?: string }>(path);
      if (error) throw new Error(error);
      return performance.now() - began;
    });
  }

  const browser = closer.adopt(await launchBrowser());
  await time("from the address to a drawn headline, map and roster, with an empty cache", async () => {
    const page = await browser.newPage({ viewport });
    await page.goto(run.address, { waitUntil: "commit" });
    // A canvas is 300 pixels wide until the painter has it.
    const drawn = await page.waitForFunction(
      () => (document.querySelector("canvas")?.width ?? 0) > 300 && performance.now(),
    );
    return drawn
      .jsonValue()
      .then(Number)
      .finally(() => page.close());
  });
}

/** One run, with the page in and out of sight by turns, so that noise falls on both. Out of sight it hangs up. */
async function roundWithPage(closer: Closer, ticks: number): Promise<void> {
  const data = await scratch(closer);
  const run = await runIn(closer, data, "--seed", "101", "--no-speech", "--no-reflection");
  const page = await closer.adopt(await launchBrowser()).newPage({ viewport });
  await page.goto(run.address);
  const isOpen = (turn: number): boolean => turn % 2 === 0;
  for (let turn = 0; turn * TURN_TICKS <= ticks; turn++) {
    await setHidden(page, !isOpen(turn));
    const { tick, pace } = await run.api<Now>("now");
    await nap((1000 * ((turn + 1) * TURN_TICKS - tick)) / (pace as number));
  }
  await run.stop();

  // A swap falls in one turn or another by chance, so the plans that follow one are left out, with the first turns.
  const { sql } = closer.adopt(await openStore({ data }, "visit"));
  const plans = await sql<{ turn: number; ms: number }>(
    `SELECT tick / $1 AS turn, busy_ms AS ms FROM call JOIN request r ON r.id = request
      WHERE kind = 'plan' AND load_ms < 500 AND tick >= 2 * $1`,
    [TURN_TICKS],
  );
  const [open = 0, hidden = 0] = [true, false].map((wanted) => {
    const costs = plans.filter(({ turn }) => isOpen(turn) === wanted).map(({ ms }) => ms);
    const mean = total(costs) / costs.length;
    console.log(`page ${wanted ? "open" : "hidden"}: ${costs.length} plans, ${mean.toFixed(0)} ms each`);
    return mean;
  });
  console.log(`An open page lengthens a plan, and so the round, by ${(100 * (open / hidden - 1)).toFixed(1)}%.`);
}

await closingAfter((closer) =>
  flags.round ? roundWithPage(closer, Number(flags.ticks)) : paintAndPages(closer, Number(flags.rows)),
);
