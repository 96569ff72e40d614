import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { total } from "../../measure/round.js";
import { databaseIn } from "../embedded/host.js";
import type { Store } from "../store.js";

const BLOCK_BYTES = 512;

/** The part that each large table is counted under. */
const TABLES = {
  ledger: ["proposal", "answer", "adoption", "step_refusal", "dealing"],
  calls: ["request", "stored_call", "prompt_start"],
  memories: ["memory", "text_vector"],
};

/**
 * The bytes that a world takes, by part. They add up to the embedded store's folder as `du` counts it, or to a server's
 * database. A server's write-ahead log is shared by all its databases, and is left out.
 */
export async function diskByPart({ sql, embedded, where }: Store): Promise<Record<string, number>> {
  const tables = await sql<{ name: string; schema: string; bytes: number }>(
    `SELECT relname AS name, relnamespace::regnamespace::text AS schema, pg_total_relation_size(oid) AS bytes FROM pg_class
      WHERE relkind = 'r' AND relnamespace::regnamespace::text IN ('public', 'bullmq')`,
  );
  const parts: Record<string, number> = { ledger: 0, calls: 0, memories: 0, queue: 0, other_tables: 0 };
  for (const { name, schema, bytes } of tables) {
    const own = Object.entries(TABLES).find(([, names]) => names.includes(name))?.[0];
    const part = schema === "bullmq" ? "queue" : (own ?? "other_tables");
    parts[part] = (parts[part] ?? 0) + bytes;
  }
  if (embedded) parts.write_ahead_log = await folderBytes(join(databaseIn(where), "pg_wal"));

  const [whole] = embedded
    ? [{ bytes: await folderBytes(where) }]
    : await sql<{ bytes: number }>("SELECT pg_database_size(current_database()) AS bytes");
  return { ...parts, postgres_itself: Math.max(0, (whole?.bytes ?? 0) - total(Object.values(parts))) };
}

/** Postgres deletes files as it runs, so one that has gone since it was listed counts as nothing. */
async function folderBytes(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  const names = stats?.isDirectory() ? await readdir(path).catch(() => []) : [];
  const inside = await Promise.all(names.map((name) => folderBytes(join(path, name))));
  return (stats?.blocks ?? 0) * BLOCK_BYTES + total(inside);
}
