import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { cacheDirectory } from "../../src/models/weights/cache.js";
import { type Command, start } from "../support/command.js";
import { openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";

const RUN =
  "run --engine ollama --villagers 3 --model smollm2-135m-instruct:q8_0 --embed-model all-minilm-l6-v2:f16 --pull";
const FIRST_DOWNLOAD_MS = 20 * 60_000;

/** With no OLLAMA_HOST the run starts an Ollama of its own, and installs it and the models where they are missing. */
async function runOnRealModel(site: Site): Promise<Command> {
  const run = start(site, RUN, {
    ...process.env,
    ...site.env,
    FIRSTLIGHT_CACHE: cacheDirectory(process.env),
    OLLAMA_HOST: undefined,
  });
  await expect
    .poll(() => run.child.exitCode !== null || run.said.includes("planning with"), { timeout: FIRST_DOWNLOAD_MS })
    .toBe(true);
  return run;
}

/** The processes that this one has started, and theirs. */
function descendants(pid: number): { pid: number; command: string }[] {
  const all = execFileSync("ps", ["-A", "-o", "ppid=,pid=,args="], { encoding: "utf8" }).split("\n");
  const under = (parent: number): ReturnType<typeof descendants> =>
    all
      .map((line) => line.trim().split(/\s+/))
      .filter(([ppid]) => Number(ppid) === parent)
      .flatMap(([, id, ...words]) => [{ pid: Number(id), command: words.join(" ") }, ...under(Number(id))]);
  return under(pid);
}

it("gives every villager a real model's plan, and goes on when its Ollama is killed in mid-call", {
  timeout: FIRST_DOWNLOAD_MS + 300_000,
}, async () => {
  const site = await openSite("redis");
  const run = await runOnRealModel(site);
  const store = await site.open("visit");
  const planned = "SELECT DISTINCT villager FROM proposal WHERE kind = 'plan' AND verdict = 'accepted'";
  await expect.poll(async () => (await store.sql(planned)).length, { timeout: 180_000, interval: 500 }).toBe(3);

  const server = descendants(run.child.pid as number).find(({ command }) => /^\S*ollama serve$/.test(command));
  expect(server, "an Ollama on the usual port was borrowed. Stop it: this test kills its own").toBeDefined();
  // Held still first, so that a call is sure to be in hand when it dies.
  process.kill(server?.pid as number, "SIGSTOP");
  const held = "SELECT FROM pending WHERE state = 'open' AND asked_at < now() - interval '3 seconds'";
  await expect.poll(async () => (await store.sql(held)).length, { interval: 200 }).toBeGreaterThan(0);
  process.kill(server?.pid as number, "SIGKILL");

  await run.says(/request \d+ failed: unreachable/);
  await run.says("the model server is back");
  await run.moreRows(1);
  expect(await run.stop("SIGINT"), run.said).toBe(0);
  await expectSound(store, run.rows());
});
