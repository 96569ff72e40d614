// Times save slots in an old world, and a game with a large state: npx tsx bench/slots.ts [rows]
// Run `npm run build` first. With 0 rows it measures only the large state.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { nap } from "../src/base/wait.js";
import { villageGame } from "../src/cli/village.js";
import { readGame } from "../src/config/config.js";
import { openPage, openPlanner, type PlannerOptions } from "../src/index.js";
import { remoteGame } from "../src/serve/remote-world.js";
import { gameRoutes } from "../src/serve/routes.js";
import { startStandIn } from "../test/support/stand-in.js";
import { sociable } from "../test/support/villager-script.js";
import { foundOldWorld } from "./fill-ledger.js";

const ROWS = Number(process.argv[2] ?? 1_000_000);
const TIMES = 21;
const LARGE = { entities: 40_000, seconds: 15, pace: 10 };

async function timed(what: string, work: (turn: number) => Promise<unknown>): Promise<void> {
  const took: number[] = [];
  for (let turn = 0; turn < TIMES; turn++) {
    const began = performance.now();
    await work(turn);
    took.push(performance.now() - began);
  }
  took.sort((a, b) => a - b);
  console.log(`${what}: median ${took[TIMES >> 1]?.toFixed(0)} ms, slowest of ${TIMES} ${took.at(-1)?.toFixed(0)} ms`);
}

function slotsInOldWorld(options: PlannerOptions): Promise<void> {
  return closingAfter(async (closer) => {
    const planner = closer.adopt(await openPlanner(villageGame(undefined, {}), { ...options, worker: false }));
    const page = closer.adopt(await openPage(planner, { port: 0 }));
    const { sql } = planner.internals.store;
    const tick = (): unknown => planner.boundary(planner.world.tick(planner.orders));
    console.log(`A village of 24, at ${ROWS} rows:`);
    await timed("save", (turn) => Promise.all([tick(), planner.save(`slot ${turn}`)]));
    const [table] = await sql<{ bytes: number }>("SELECT pg_total_relation_size('slot') AS bytes");
    const [slot] = await planner.saves();
    console.log(`a slot takes ${Math.round((table?.bytes ?? 0) / TIMES)} bytes, for a state of ${slot?.bytes}`);
    await timed("load", (turn) => planner.load(`slot ${turn}`));
    await timed("a villager's panel, after those", async () => (await fetch(`${page.address}/api/villagers/1`)).text());
    await timed("report", planner.report);
    await timed("new game", planner.newGame);
  });
}

/** Sends `serve` a state of 3 MB with every tick, in which so many entities have moved. */
function largeState(options: PlannerOptions & { data: string }, moving: number): Promise<void> {
  return closingAfter(async (closer) => {
    const game = readGame(shipped("examples/http/game.json"));
    const planner = closer.adopt(await openPlanner(remoteGame(game), options));
    const { address } = closer.adopt(await openPage(planner, { port: 0, routes: gameRoutes(planner, game.verbs) }));
    const view = { sees: [{ id: 1 }, { id: 2 }], sets: { trees: ["plum"], basket: [] } };
    const characters = [1, 2, 3].map((id) => ({ id, name: `No ${id}`, view }));
    const entity = (id: number): string => JSON.stringify({ id, kind: "barrel", x: Math.random(), y: Math.random() });
    const entities = Array.from({ length: LARGE.entities }, (_, id) => entity(id));
    const megabytes = (): number => Number.parseInt(execFileSync("du", ["-sk", options.data]).toString(), 10) / 1024;

    const [before, began] = [megabytes(), performance.now()];
    const [due, tickMs] = [LARGE.seconds * LARGE.pace, 1000 / LARGE.pace];
    while (performance.now() - began < LARGE.seconds * 1000) {
      for (let moved = 0; moved < moving; moved++) {
        const id = Math.floor(Math.random() * LARGE.entities);
        entities[id] = entity(id);
      }
      const body = `{"tick":${planner.tick + 1},"characters":${JSON.stringify(characters)},"state":[${entities}]}`;
      const headers = { "content-type": "application/json" };
      await (await fetch(`${address}/api/game/boundary`, { method: "POST", headers, body })).text();
      await nap(Math.max(0, began + planner.tick * tickMs - performance.now()));
    }
    const [size, grown] = [`${entities}`.length / 1e6, megabytes() - before];
    console.log(
      `A state of ${size.toFixed(1)} MB, of whose ${LARGE.entities} entities ${moving} move each tick: ` +
        `${planner.tick} of ${due} ticks in ${LARGE.seconds} s, and the folder grew by ${grown.toFixed(0)} MB`,
    );
    await timed("  save", () => planner.save("slot"));
    await timed("  load", () => planner.load("slot"));
  });
}

await closingAfter(async (closer) => {
  const folder = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
  closer.defer(() => rmSync(folder, { recursive: true }));
  const env = { OLLAMA_HOST: closer.adopt(await startStandIn({ answer: sociable })).url };
  const common = { env, log: { info: (): void => {}, warn: console.warn } };
  for (const moving of [5, 2000]) await largeState({ ...common, data: join(folder, `large-${moving}`) }, moving);
  if (ROWS === 0) return;
  const data = join(folder, "old");
  await foundOldWorld(data, ROWS);
  await slotsInOldWorld({ ...common, data });
});
