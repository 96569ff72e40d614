/** Does a goal get done? Plays the tavern with no player, and counts the seeds on which Wren brings Marta the key in time. */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import pWaitFor from "p-wait-for";
import { KEY, tavern } from "../examples/tavern/game.js";
import { closingAfter } from "../src/base/closer.js";
import { print } from "../src/cli/print.js";
import { openPlanner, type PlannerOptions } from "../src/index.js";

const WITHIN_TICKS = 600;
const DELIVERY = `Wren gave Marta the ${KEY}`;

const { seeds, ...models } = new Command("tavern")
  .option("--seeds <seeds...>", "the evenings to play", ["1", "2", "3", "4", "5"])
  .option("--engine <name>", "builtin or ollama")
  .option("--model <name>", "the model (default: the usual one)")
  .parse()
  .opts<{ seeds: string[] } & Pick<PlannerOptions, "engine" | "model">>();

/** Prints each of Wren's plans, and gives the tick at which the key arrived, if it did. */
function play(seed: string): Promise<number | undefined> {
  return closingAfter(async (closer) => {
    const data = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
    closer.defer(() => rmSync(data, { recursive: true }));
    const log = { info: (): void => {}, warn: print };
    const planner = closer.adopt(await openPlanner(tavern(seed, false), { ...models, data, log }));
    planner.events.on("row", (row, words) => row.villager === "Wren" && print(`  tick ${row.tick}: Wren ${words}`));

    // The ticks are for planning, so none is spent on loading the model.
    await pWaitFor(() => planner.status().workers.some(({ status }) => status.ready || status.trouble));
    const arrived = new AbortController();
    await planner.clock.run(
      (orders) => {
        const happened = planner.world.tick(orders);
        if (happened.memories?.some(({ text }) => text === DELIVERY)) arrived.abort();
        return happened;
      },
      { ticks: WITHIN_TICKS, signal: arrived.signal },
    );
    return arrived.signal.aborted ? planner.tick : undefined;
  });
}

let delivered = 0;
for (const seed of seeds) {
  const tick = await play(seed);
  if (tick !== undefined) delivered++;
  print(`seed ${seed}: ${tick === undefined ? "the key did not arrive" : `the key arrived at tick ${tick}`}`);
}
print(`The key arrived within ${WITHIN_TICKS} ticks on ${delivered} of ${seeds.length} seeds.`);
