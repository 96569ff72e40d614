// Whether anything grows that should not, on the embedded store:
// npm run build && npx tsx bench/long-run.ts [ticks|jobs|ledger] [COUNT]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type Closer, closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { nap } from "../src/base/wait.js";
import { villageGame } from "../src/cli/village.js";
import { openPlanner, type PlannerOptions } from "../src/index.js";
import { spreadOf } from "../src/measure/spread.js";
import { openStore } from "../src/store/store.js";
import { readResults } from "../src/store/tables/pending.js";
import { diskBytes } from "../src/store/tables/world.js";
import { startStandIn, usualAnswer } from "../test/support/stand-in.js";
import { CAST, yard } from "../test/support/yard.js";
import { foundOldWorld } from "./fill-ledger.js";

const SAMPLES = 10;

setFlagsFromString("--expose-gc");
const collect: () => void = runInNewContext("gc");
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
const secondsSince = (start: number): string => `${((performance.now() - start) / 1000).toFixed(1)} s`;
const median = (ms: number[]): string => `${spreadOf(ms)?.median.toFixed(2)} ms`;

type Options = PlannerOptions & { data: string };

/** Runs the habit at full pace, and then resumes with the command. */
async function ticks(closer: Closer, options: Options, count = 1_000_000): Promise<void> {
  const planner = closer.adopt(
    await openPlanner(villageGame(undefined, {}), { ...options, pace: null, worker: false }),
  );
  const visitor = closer.adopt(await openStore(options, "visit"));
  const began = performance.now();
  for (let sample = 0; sample < SAMPLES; sample++) {
    await planner.clock.run(planner.world.tick, { ticks: count / SAMPLES });
    await planner.save();
    collect();
    const { heapUsed, rss } = process.memoryUsage();
    const disk = megabytes(await diskBytes(visitor.sql));
    console.log(
      `tick ${planner.tick} at ${secondsSince(began)}: heap ${megabytes(heapUsed)}, resident ${megabytes(rss)}, tables ${disk}`,
    );
  }
  await visitor.close();
  await planner.close();

  const started = performance.now();
  const run = spawn(process.execPath, [shipped("dist/cli/main.js"), "run", "--data", options.data], {
    env: options.env,
  });
  const exited = once(run, "exit");
  closer.defer(() => run.kill() && exited);
  let said = "";
  for (const stream of [run.stdout, run.stderr]) stream.on("data", (text) => (said += text));
  for (const [words, what] of [
    ["resumed at", "resumed"],
    [" plans ", "first plan, after embedding every memory,"],
  ] as const) {
    while (!said.includes(words)) {
      if (run.exitCode !== null) throw new Error(said);
      await nap(10);
    }
    console.log(`${what} in ${secondsSince(started)}`);
  }
}

/** Full pace asks nobody, so the queue gets a run of its own, in which every plan is dropped as soon as it starts. */
async function jobs(closer: Closer, options: Options, count = 6000): Promise<void> {
  const planner = closer.adopt(await openPlanner(yard, { ...options, pace: 200 }));
  const { sql } = closer.adopt(await openStore(options, "visit"));
  const tick = (): object => ({ interrupted: CAST.map(({ id }) => id) });
  const began = performance.now();
  for (let sample = 1; sample <= SAMPLES; sample++) {
    while (planner.status().accepted < (sample * count) / SAMPLES) await planner.clock.run(tick, { ticks: 50 });
    const [queue] = await sql<{ jobs: number; events: number; bytes: number; log: number }>(
      `SELECT (SELECT count(*) FROM bullmq.job) AS jobs, (SELECT count(*) FROM bullmq.event) AS events,
              (SELECT sum(size)::bigint FROM pg_ls_waldir()) AS log, sum(pg_total_relation_size(oid))::bigint AS bytes
         FROM pg_class WHERE relkind = 'r' AND relnamespace = 'bullmq'::regnamespace`,
    );
    collect();
    console.log(
      `${planner.status().accepted} plans at ${secondsSince(began)}: ${queue?.jobs} jobs and ${queue?.events} events in ` +
        `${megabytes(queue?.bytes ?? 0)}, write-ahead log ${megabytes(queue?.log ?? 0)}, resident ${megabytes(process.memoryUsage().rss)}`,
    );
  }
}

/** The cost of a boundary, of reading the news and of a plan, under a short ledger and under a long one. */
async function ledger(_closer: Closer, options: Options, count = 1_000_000): Promise<void> {
  const worlds = [1000, count].map((rows) => ({ rows, data: join(options.data, String(rows)) }));
  for (const { rows, data } of worlds) await foundOldWorld(data, rows);
  for (const { rows, data } of worlds) {
    const medians = await closingAfter((closer) => timeBoundaries(closer, { ...options, data }));
    console.log(`${rows} ledger rows, medians: ${medians}`);
  }
}

async function timeBoundaries(closer: Closer, options: Options): Promise<string> {
  const planner = closer.adopt(await openPlanner(villageGame(undefined, {}), { ...options, pace: 50 }));
  const { sql } = closer.adopt(await openStore(options, "visit"));
  // A villager's first plan reads all its memories.
  while (planner.status().accepted < 100) await planner.clock.run(planner.world.tick, { ticks: 50 });
  const [{ newest = 0 } = {}] = await sql<{ newest: number }>("SELECT max(id) AS newest FROM call");
  const boundaries: number[] = [];
  const reads: number[] = [];
  for (let tick = 0; tick < 1000; tick++, await nap(20)) {
    const happened = planner.world.tick(planner.orders);
    const before = performance.now();
    planner.boundary(happened);
    boundaries.push(performance.now() - before);
    if (tick % 20 > 0) continue;
    await planner.settle();
    const asked = performance.now();
    if ((await readResults(sql)).length > 0) reads.push(performance.now() - asked);
  }
  const plans = await sql<{ ms: number }>("SELECT busy_ms AS ms FROM call WHERE id > $1 AND prompt IS NOT NULL", [
    newest,
  ]);
  return `boundary ${median(boundaries)}, news read ${median(reads)}, plan ${median(plans.map(({ ms }) => ms))}`;
}

const [only, count] = process.argv.slice(2);
for (const [name, part] of Object.entries({ ticks, jobs, ledger })) {
  if (only !== undefined && only !== name) continue;
  await closingAfter(async (closer) => {
    const data = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
    closer.defer(() => rmSync(data, { recursive: true, force: true }));
    const standIn = closer.adopt(await startStandIn());
    // What the stand-in remembers would count as the product's heap.
    standIn.script((asked) => {
      standIn.generated.length = 0;
      standIn.forced.length = 0;
      return usualAnswer(asked);
    });
    const env = { OLLAMA_HOST: standIn.url };
    const options = {
      data,
      env,
      log: { info: (): void => {}, warn: console.warn },
      talk: { speech: false, reflection: false },
    };
    await part(closer, options, count === undefined ? undefined : Number(count));
  });
}
