// What the page costs. Build first, and have Chromium on PATH.
//   npx tsx bench/page.ts [--rows 1000000]         first paint, and the API over a long ledger
//   npx tsx bench/page.ts --round [--ticks 1500]   the round on the real model, with and without an open page

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Closer, closingAfter } from "../src/closer.js";
import { spreadOf } from "../src/measure/spread.js";
import { nap } from "../src/wait.js";
import type { Now } from "../src/web/shapes.js";
import { launchBrowser } from "../test/support/browser.js";
import { type PageRun, startPageRun } from "../test/support/page-run.js";
import { foundOldWorld } from "./fill-ledger.js";

const TIMES = 9;
const viewport = { width: 1280, height: 800 };

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string", default: "1000000" },
    round: { type: "boolean" },
    ticks: { type: "string", default: "1500" },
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

/** One seed each time, so that the model is asked much the same. */
function roundWith(open: boolean, ticks: number): Promise<number> {
  return closingAfter(async (closer) => {
    const run = await runIn(closer, await scratch(closer), "--seed", "101", "--no-speech", "--no-reflection");
    if (open) await (await closer.adopt(await launchBrowser()).newPage({ viewport })).goto(run.address);
    let now = await run.api<Now>("now");
    for (; now.tick < ticks; now = await run.api<Now>("now")) await nap(2000);
    if (!now.round) throw new Error(now.trouble ?? now.meaning);
    console.log(
      `${open ? "page open" : "no page  "}  round ${now.round.round_ticks.toFixed(0)} ticks, ${now.accepted + now.refused} plans`,
    );
    return now.round.round_ticks;
  });
}

if (flags.round) {
  // In this order, so that a machine which drifts favours neither.
  const sums = { open: 0, shut: 0 };
  for (const page of ["shut", "open", "open", "shut"] as const)
    sums[page] += await roundWith(page === "open", Number(flags.ticks));
  console.log(`An open page lengthens the round by ${(100 * (sums.open / sums.shut - 1)).toFixed(1)}%.`);
} else {
  await closingAfter((closer) => paintAndPages(closer, Number(flags.rows)));
}
