// How fast the village ticks on habit alone: npx tsx bench/sim.ts

import { readFileSync } from "node:fs";
import type { VillageConfig } from "../src/sim/config.js";
import { openVillage } from "../src/sim/village.js";

const VILLAGER_TICKS = 2_400_000;

function read(file: string): object {
  return JSON.parse(readFileSync(new URL(`../configs/${file}.json`, import.meta.url), "utf8"));
}

const config = { ...read("village"), ...read("cast"), importance: read("importance"), map: null } as VillageConfig;

for (const villagers of [24, 240, 1000]) {
  const village = openVillage({ ...config, villagers });
  const ticks = VILLAGER_TICKS / villagers;
  for (let warm = 0; warm < ticks / 10; warm++) village.tick([]);

  const start = performance.now();
  for (let tick = 0; tick < ticks; tick++) village.tick([]);
  const rate = Math.round((ticks * 1000) / (performance.now() - start));

  const kilobytes = (JSON.stringify(village.snapshot()).length / 1000).toFixed(1);
  console.log(`${villagers} villagers: ${rate} ticks a second, snapshot ${kilobytes} KB`);
}
