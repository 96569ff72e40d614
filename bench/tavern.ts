/** Does a goal get done? Plays the tavern with no player, and counts the seeds on which Wren brings Marta the key in time. */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import pWaitFor from "p-wait-for";
import { KEY, tavern } from "../examples/tavern/game.js";
import { closingAfter } from "../src/base/closer.js";
import { print } from "../src/cli/print.js";
import { readSettings } from "../src/config/config.js";
import { spanOf } from "../src/game/verbs.js";
import { type Happened, type Order, openPlanner, type PlannerOptions, type Step } from "../src/index.js";
import { optionsAfter } from "../src/law/options.js";
import { lot } from "../src/mind/draw.js";

const WITHIN_TICKS = 600;
const CHANCE_EVENINGS = 100;

const { seeds, ...models } = new Command("tavern")
  .option("--seeds <seeds...>", "the evenings to play", ["1", "2", "3", "4", "5"])
  .option("--engine <name>", "builtin or ollama")
  .option("--model <name>", "the model (default: the usual one)")
  .parse()
  .opts<{ seeds: string[] } & Pick<PlannerOptions, "engine" | "model">>();

function isDelivery({ memories = [] }: Happened): boolean {
  return memories.some(({ text }) => text === `Wren gave Marta the ${KEY}`);
}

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
        if (isDelivery(happened)) arrived.abort();
        return happened;
      },
      { ticks: WITHIN_TICKS, signal: arrived.signal },
    );
    return arrived.signal.aborted ? planner.tick : undefined;
  });
}

/** Whether the key arrives when everybody picks an option by lot, and never has to wait for it. */
function arrivesByChance(seed: string): boolean {
  const game = tavern(seed, false);
  const { law } = readSettings(undefined, "default", game);
  const world = game.world(undefined, null);
  const cast = world.cast();
  const people = cast.map(({ id }) => ({ self: id, freeAt: 0, steps: [] as Step[] }));
  for (let tick = 0; tick < WITHIN_TICKS; tick++) {
    const orders: Order[] = [];
    for (const person of people.filter(({ freeAt }) => freeAt <= tick)) {
      const { self, steps } = person;
      if (steps.length === 0) {
        const options = optionsAfter([], { law, cast, self, view: world.view(self), mentions: "" });
        steps.push(...(options[Math.floor(lot(tick, `${seed} ${self}`) * options.length)]?.steps ?? []));
      }
      const step = steps.shift();
      if (step && !world.reach(self, step)) {
        orders.push({ character: self, step, elapsed: 0 });
        person.freeAt = tick + spanOf(law.verbs, [step]);
      } else person.steps = [];
    }
    if (isDelivery(world.tick(orders))) return true;
  }
  return false;
}

const lucky = Array.from({ length: CHANCE_EVENINGS }, (_, at) => String(at + 1)).filter(arrivesByChance);
print(`By chance, the key arrives within ${WITHIN_TICKS} ticks on ${lucky.length} of ${CHANCE_EVENINGS} seeds.`);

let delivered = 0;
for (const seed of seeds) {
  const tick = await play(seed);
  if (tick !== undefined) delivered++;
  print(`seed ${seed}: ${tick === undefined ? "the key did not arrive" : `the key arrived at tick ${tick}`}`);
}
print(`The key arrived within ${WITHIN_TICKS} ticks on ${delivered} of ${seeds.length} seeds.`);
