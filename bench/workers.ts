// What more workers give, and what a plan costs beside the model: npm run build && npx tsx bench/workers.ts [SECONDS]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Closer, closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { villageGame } from "../src/cli/village.js";
import { openPlanner, type Report } from "../src/index.js";
import { total } from "../src/measure/round.js";
import { startPostgres, startRedis } from "../test/support/servers.js";
import { startStandIn } from "../test/support/stand-in.js";

const SECONDS = Number(process.argv[2] ?? 60);
const VILLAGERS = 240;
const PACE = 10;
const WARM_UP_TICKS = 50;

interface Figures {
  plansASecond: number;
  ticksASecond: number;
  lateMs: number;
  report: Report;
}

/** The run has one worker, and each of the others is a process. Every worker has a stand-in to itself. */
async function measure(closer: Closer, place: object, workers: number, delayMs: number): Promise<Figures> {
  const data = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
  closer.defer(() => rmSync(data, { recursive: true, force: true }));
  const envOfOne = async (): Promise<Record<string, string>> => ({
    ...place,
    OLLAMA_HOST: closer.adopt(await startStandIn({ delayMs })).url,
  });
  const log = { info: (): void => {}, warn: console.warn };
  const options = {
    data: "DATABASE_URL" in place ? undefined : data,
    env: await envOfOne(),
    log,
    pace: PACE,
    talk: { speech: false, reflection: false },
  };
  const planner = closer.adopt(await openPlanner(villageGame(undefined, { villagers: VILLAGERS }), options));
  for (let count = 1; count < workers; count++) {
    const child = spawn(process.execPath, [shipped("dist/cli/main.js"), "worker"], {
      env: await envOfOne(),
      stdio: "ignore",
    });
    const exited = once(child, "exit");
    closer.defer(() => child.kill() && exited);
  }
  const { clock, world } = planner;
  const ready = (): number => planner.status().workers.filter(({ status }) => status.ready).length;
  for (let waited = 0; ready() < workers; waited++) {
    if (waited > 60) throw new Error(`only ${ready()} of ${workers} workers joined`);
    await clock.run(world.tick, { ticks: PACE });
  }
  await clock.run(world.tick, { ticks: WARM_UP_TICKS });

  let plans = 0;
  const late: number[] = [];
  planner.events.on("row", ({ kind }) => kind === "plan" && plans++);
  const began = performance.now();
  await clock.run(world.tick, { ticks: SECONDS * PACE + 1, onTick: (ms) => late.push(ms) });
  const seconds = (performance.now() - began) / 1000;
  return {
    plansASecond: plans / seconds,
    ticksASecond: (SECONDS * PACE) / seconds,
    lateMs: late.sort((a, b) => a - b)[Math.floor(0.99 * late.length)] ?? 0,
    report: await planner.finish(),
  };
}

function onServers(workers: number, delayMs: number): Promise<Figures> {
  return closingAfter(async (closer) => {
    const place = {
      DATABASE_URL: closer.adopt(await startPostgres()).url,
      REDIS_URL: closer.adopt(await startRedis()).url,
    };
    return measure(closer, place, workers, delayMs);
  });
}

function printInstant(where: string, { plansASecond, ticksASecond, lateMs, report }: Figures): void {
  const { rest = 0, failed = 0 } = report.whole_run.round?.split_ms ?? {};
  const whole = total(Object.values(report.whole_run.round?.split_ms ?? {}));
  console.log(
    `instant stand-in, ${where}: ${ticksASecond.toFixed(2)} ticks a second (${lateMs.toFixed(1)} ms late at p99), ` +
      `${plansASecond.toFixed(1)} plans a second, ${whole.toFixed(1)} ms a plan, ` +
      `of which ${(rest + failed).toFixed(1)} ms is outside the calls to the model`,
  );
}

console.log(`${VILLAGERS} villagers at ${PACE} ticks a second, for ${SECONDS} s each`);
const [one, eight] = [await onServers(1, 1000), await onServers(8, 1000)];
console.log(
  `1 s a call: ${one.plansASecond.toFixed(2)} plans a second from 1 worker and ${eight.plansASecond.toFixed(2)} from 8, ` +
    `${(eight.plansASecond / one.plansASecond).toFixed(2)} times as many`,
);
printInstant("embedded", await closingAfter((closer) => measure(closer, {}, 1, 0)));
printInstant("Postgres and Redis", await onServers(1, 0));
