import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import type { Decision } from "../../src/mind/choose.js";
import { cacheDirectory } from "../../src/models/weights/cache.js";
import type { Store } from "../../src/store/store.js";
import { type Command, start } from "../support/command.js";
import { openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";

const RUN = "run --villagers 3 --model smollm2-135m-instruct:q8_0 --embed-model all-minilm-l6-v2:f16 --pull";
const FIRST_DOWNLOAD_MS = 20 * 60_000;

/** With no OLLAMA_HOST the run starts an engine of its own, and installs it and the models where they are missing. */
async function runOnRealModel(site: Site, words: string): Promise<Command> {
  const run = start(site, words, {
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

/** Each villager gets a plan, and every plan was accepted and chosen by the model's probabilities. */
async function expectChosenPlans({ sql }: Store): Promise<void> {
  const plans = (): Promise<{ villager: string; verdict: string; decisions: Decision[] }[]> =>
    sql(`SELECT villager, verdict, decisions
           FROM proposal p JOIN answer a ON a.proposal = p.id JOIN call ON call.id = a.call WHERE kind = 'plan'`);
  const planners = async (): Promise<number> => new Set((await plans()).map(({ villager }) => villager)).size;
  await expect.poll(planners, { timeout: 180_000, interval: 500 }).toBe(3);
  for (const { verdict, decisions } of await plans()) {
    const [{ chosen, leading }] = decisions as [Decision];
    expect(verdict).toBe("accepted");
    expect(leading).toContainEqual(expect.objectContaining({ sentence: chosen, exact: true }));
  }
}

it("plans on the built-in engine when none is named, and goes on when that is killed in mid-call", {
  timeout: FIRST_DOWNLOAD_MS + 300_000,
}, async () => {
  const site = await openSite("postgres");
  const run = await runOnRealModel(site, RUN);
  const store = await site.open("visit");
  await expectChosenPlans(store);
  expect(descendants(run.child.pid as number).map(({ command }) => command)).toEqual([
    expect.stringContaining("builtin/child/main.js"),
  ]);

  const [engine] = descendants(run.child.pid as number);
  // Held still first, so that a call is sure to be in hand when it dies.
  process.kill(engine?.pid as number, "SIGSTOP");
  const waited = "SELECT FROM pending WHERE state = 'open' AND asked_at < now() - interval '1 second'";
  await expect.poll(() => store.sql(waited)).not.toEqual([]);
  process.kill(engine?.pid as number, "SIGKILL");
  await expect.poll(() => store.sql("SELECT DISTINCT failure FROM call")).toContainEqual({ failure: "crashed" });
  const answered =
    "SELECT FROM answer a JOIN call c ON c.id = a.call WHERE c.id > (SELECT max(id) FROM call WHERE failure = 'crashed')";
  await expect.poll(() => store.sql(answered)).not.toEqual([]);
  expect(await run.stop("SIGINT"), run.said).toBe(0);
  await expectSound(store, run.rows());
});

it("gives every villager a real model's plan, and goes on when its Ollama is killed in mid-call", {
  timeout: FIRST_DOWNLOAD_MS + 300_000,
}, async () => {
  const site = await openSite("redis");
  const run = await runOnRealModel(site, `${RUN} --engine ollama`);
  const store = await site.open("visit");
  await expectChosenPlans(store);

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
