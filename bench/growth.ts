// What a default village adds to its tables in a day of running, and what `prune` takes away: npx tsx bench/growth.ts
// Run `npm run build` first. It needs no model: the rates are those of the shipped day, which the real one made.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { closingAfter } from "../src/base/closer.js";
import { SHIPPED_DAY } from "../src/base/package.js";
import { megabytes } from "../src/cli/print.js";
import { villageToReplay } from "../src/cli/village.js";
import { readRecording } from "../src/recording/file.js";
import { lastTickOf, type Recording } from "../src/recording/recording.js";
import { restore } from "../src/recording/restore.js";
import { USUAL_PACE } from "../src/run/clock.js";
import { prune } from "../src/store/prune.js";
import type { Sql } from "../src/store/sql.js";
import { openStore } from "../src/store/store.js";
import { storeVectors } from "../src/store/tables/vector.js";

const TICKS_A_DAY = 86_400 * USUAL_PACE;
const PARTS = {
  ledger: ["proposal", "answer", "adoption", "step_refusal"],
  requests: ["request"],
  calls: ["stored_call"],
  memories: ["memory"],
};
const VECTORS = { sampled: 2000, width: 384 };

async function bytesIn(sql: Sql, tables: string[]): Promise<number> {
  // Not the maps of free space, which start at 24 KB and hardly grow.
  const [size] = await sql<{ bytes: number }>(
    `SELECT sum(pg_total_relation_size(name) - pg_relation_size(name, 'fsm') - pg_relation_size(name, 'vm'))::bigint AS bytes
       FROM unnest($1::regclass[]) AS name`,
    [tables],
  );
  return size?.bytes ?? 0;
}

/** A recording holds each prompt whole. A worker would have stored its first line, the persona, once. */
function asWorkerStores({ header, exchanges }: Recording): Recording {
  return {
    header,
    async *exchanges() {
      for await (const { calls, ...exchange } of exchanges())
        yield { ...exchange, calls: calls.map((call) => ({ ...call, fixed: (call.prompt ?? "").indexOf("\n") + 1 })) };
    },
  };
}

/** Texts repeat more as a world ages, so they are counted over a whole day's memories, which habit makes. */
function distinctTexts(day: Recording, memories: number): string[] {
  const village = villageToReplay(day);
  const texts = new Set<string>();
  for (let left = memories; left > 0;) {
    for (const { text } of village.tick([]).memories ?? []) {
      texts.add(text);
      left--;
    }
  }
  return [...texts];
}

await closingAfter(async (closer) => {
  const data = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
  closer.defer(() => rmSync(data, { recursive: true }));
  const store = closer.adopt(await openStore({ data }, "run"));
  const { sql } = store;
  const day = await readRecording(SHIPPED_DAY);
  const scale = TICKS_A_DAY / lastTickOf(day.header);
  const empty = await Promise.all(Object.values(PARTS).map((tables) => bytesIn(sql, tables)));
  const report = async (): Promise<void> => {
    for (const [at, [part, tables]] of Object.entries(PARTS).entries())
      console.log(`  ${part}: ${megabytes(((await bytesIn(sql, tables)) - (empty[at] ?? 0)) * scale)}`);
  };

  await restore(asWorkerStores(day), villageToReplay(day), store);
  console.log("In its first day:");
  await report();

  const texts = distinctTexts(day, (await sql("SELECT FROM memory")).length * scale);
  const vectors = texts.slice(0, VECTORS.sampled).map((text) => {
    return { purpose: "memory" as const, text, values: Float32Array.from({ length: VECTORS.width }, Math.random) };
  });
  await storeVectors(sql, { name: "all-minilm-l6-v2:f16", digest: "0".repeat(64) }, vectors);
  const each = (await bytesIn(sql, ["text_vector"])) / VECTORS.sampled;
  console.log(`  vectors: ${megabytes(each * texts.length)}, for ${texts.length} texts`);

  await prune(store, TICKS_A_DAY, () => {});
  console.log("After a prune:");
  await report();
});
