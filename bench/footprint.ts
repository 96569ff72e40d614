/** What a running village costs beside the real model: how late its ticks are, its processor time and its memory. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shipped } from "../src/base/package.js";
import { villageGame } from "../src/cli/village.js";
import { openPage, openPlanner } from "../src/index.js";

const WARM_TICKS = 600;
const TICKS = 600;

const data = mkdtempSync(join(tmpdir(), "firstlight-"));
const run = (): unknown =>
  execFileSync(process.execPath, [shipped("dist/cli/main.js"), "run", "--data", data, "--ticks", "1"], {
    stdio: "ignore",
  });
run();
const started = performance.now();
run();
console.log(`a warm start, one tick and a clean stop: ${((performance.now() - started) / 1000).toFixed(1)} s`);

for (const worker of [false, true]) {
  const planner = await openPlanner(villageGame(undefined, {}), { data, worker });
  const page = await openPage(planner, { port: 0, map: planner.world });
  await planner.clock.run(planner.world.tick, { ticks: worker ? WARM_TICKS : 50 });

  const late: number[] = [];
  const [cpuBefore, before] = [process.cpuUsage(), performance.now()];
  await planner.clock.run(planner.world.tick, { ticks: TICKS, onTick: (ms) => late.push(ms) });
  const { user, system } = process.cpuUsage(cpuBefore);
  const core = (user + system) / 10 / (performance.now() - before);
  const p99 = late.sort((a, b) => a - b)[Math.floor(0.99 * TICKS)] ?? 0;
  const megabytes = process.memoryUsage.rss() / 1e6;
  console.log(
    `${worker ? "beside the model" : "with no worker"}: ticks ${p99.toFixed(1)} ms late at p99, ${core.toFixed(1)}% of a core, ${megabytes.toFixed(0)} MB`,
  );
  await page.close();
  await planner.close();
}
rmSync(data, { recursive: true });
