// Drops old prompts and scores, and unused vectors. It touches no ledger row, memory, request or answer.

import { isLeased } from "./lease.js";
import { RUNS_OF_FIRST_RELEASE } from "./legacy.js";
import type { Sql } from "./sql.js";
import type { Store } from "./store.js";
import { PLAYING } from "./tables/history.js";
import { currentModels } from "./tables/run.js";

/** Each batch is a transaction of its own, so that a running world's saves get their turn. */
const ROWS_AT_ONCE = 2000;
/**
 * The calls with ids in `($1, $2]` that were asked before the tick `$3`, and are not pruned yet. Those of an abandoned
 * history and of release 0.1.0 are left out, since `ask --at` cannot make their prompts again.
 */
const OLD_CALLS = `id > $1 AND id <= $2 AND prompt_rest IS NOT NULL
  AND (SELECT tick < $3 AND run NOT IN (${RUNS_OF_FIRST_RELEASE}) FROM request r WHERE r.id = request)
  AND request <@ (SELECT range_agg(int8range(after_request, last_request, '(]')) FROM lineage(${PLAYING}))`;

/** What a prune would drop. `bytes` is about how much that takes in the tables. */
export interface Prunable {
  calls: number;
  vectors: number;
  bytes: number;
}

export async function findPrunable(sql: Sql, before: number): Promise<Prunable> {
  type Found = [{ rows: number; bytes: number }];
  const [unused] = (await sql(
    `SELECT count(*) AS rows, coalesce(sum(coalesce(pg_column_size(v), pg_column_size(half))), 0) AS bytes
       FROM text_vector WHERE digest <> $1`,
    [await digestInUse(sql)],
  )) as Found;
  const prunable = { calls: 0, vectors: unused.rows, bytes: unused.bytes };
  for (const ids of await batchesOfCalls(sql)) {
    const [old] = (await sql(
      `SELECT count(*) AS rows, coalesce(sum(pg_column_size(prompt_rest) + coalesce(pg_column_size(decisions), 0)
                                             + coalesce(length(recall ->> 'top'), 0)), 0) AS bytes
         FROM stored_call WHERE ${OLD_CALLS}`,
      [...ids, before],
    )) as Found;
    prunable.calls += old.rows;
    prunable.bytes += old.bytes;
  }
  return prunable;
}

/**
 * Drops the prompts and scores of the calls that were asked before a tick, and the vectors of embedding models that the
 * world no longer uses. `onProgress` is given the share that is done.
 */
export async function prune(store: Store, before: number, onProgress: (share: number) => void): Promise<void> {
  const batches = await batchesOfCalls(store.sql);
  for (const [done, ids] of batches.entries()) {
    await store.transaction((sql) => pruneCalls(sql, ids, before));
    onProgress((done + 1) / batches.length);
  }
  await pruneVectors(store.sql);
  // A server vacuums by itself. Only FULL gives space back to the disk, and that would keep a run waiting.
  if (store.embedded) await store.sql(`VACUUM (FULL ${!(await isLeased(store.sql))}) stored_call, text_vector`);
}

/** The rest of `recall` stays, since `ask --at` makes the prompt again from it. No other transaction sees the trigger off. */
async function pruneCalls(sql: Sql, ids: [number, number], before: number): Promise<void> {
  await sql("ALTER TABLE stored_call DISABLE TRIGGER append_only");
  await sql(
    `UPDATE stored_call SET prompt_start = NULL, prompt_rest = NULL, decisions = NULL,
                            recall = (recall::jsonb || '{"top": []}')::json
      WHERE ${OLD_CALLS}`,
    [...ids, before],
  );
  await sql("ALTER TABLE stored_call ENABLE TRIGGER append_only");
}

/** Those of the model in use stay: recall ranks every memory, so the next run would only stop to make them again. */
async function pruneVectors(sql: Sql): Promise<void> {
  const digest = await digestInUse(sql);
  // First, so that no kill leaves a mark which says that missing vectors have been made.
  await sql("DELETE FROM embedded WHERE digest <> $1", [digest]);
  const batch = `DELETE FROM text_vector WHERE ctid = ANY (ARRAY(
                   SELECT ctid FROM text_vector WHERE digest <> $1 LIMIT ${ROWS_AT_ONCE})) RETURNING true`;
  while ((await sql(batch, [digest])).length > 0);
}

/** Null while the world has none, and then no digest differs from it in SQL. */
async function digestInUse(sql: Sql): Promise<string | null> {
  return (await currentModels(sql))?.embed_digest ?? null;
}

async function batchesOfCalls(sql: Sql): Promise<[after: number, upTo: number][]> {
  const [newest] = await sql<{ id: number | null }>("SELECT max(id) AS id FROM stored_call");
  const length = Math.ceil((newest?.id ?? 0) / ROWS_AT_ONCE);
  return Array.from({ length }, (_, at) => [at * ROWS_AT_ONCE, (at + 1) * ROWS_AT_ONCE]);
}
