import type { Sql } from "../sql.js";
import { NOTIFY_CHANNEL } from "./pending.js";

export const HEARTBEAT_MS = 2000;
const ALIVE = `(NOT stopped AND seen_at > now() - interval '${3 * HEARTBEAT_MS} milliseconds')`;

export interface WorkerStatus {
  /** Whether it takes jobs now. */
  ready: boolean;
  model?: { name: string; digest: string; quantization: string | null; server: string };
  embedder?: string;
  /** Why it cannot reach its models, with the fix. */
  trouble?: string;
  /** What is wrong though it still takes jobs, with the fix. */
  warning?: string;
  /** Slow work in hand, such as a backfill. */
  doing?: string;
  /** The job in hand, and how long it has taken so far. A `recall` or an `ask` has no request. */
  job?: { request?: number; kind: string; busy_ms: number };
}

export interface WorkerRow {
  name: string;
  seen_at: Date;
  alive: boolean;
  stopped: boolean;
  status: WorkerStatus;
}

/** Registers a worker under its host's name, with a number added if a live worker has that name. Returns the name. */
export async function joinAs(sql: Sql, host: string): Promise<string> {
  for (let count = 1; ; count++) {
    const name = count === 1 ? host : `${host}-${count}`;
    const joined = await sql(
      `INSERT INTO worker VALUES ($1, now(), false, '{"ready": false}')
       ON CONFLICT (name) DO UPDATE SET seen_at = now(), stopped = false, status = excluded.status
       WHERE (SELECT NOT ${ALIVE} FROM (SELECT worker.stopped, worker.seen_at) AS holder) RETURNING 1`,
      [name],
    );
    if (joined.length > 0) return name;
  }
}

export async function heartbeat(sql: Sql, name: string, status: WorkerStatus, stopped: boolean): Promise<void> {
  await sql("UPDATE worker SET seen_at = now(), status = $2, stopped = $3 WHERE name = $1", [
    name,
    JSON.stringify(status),
    stopped,
  ]);
}

export function readWorkers(sql: Sql): Promise<WorkerRow[]> {
  return sql(`SELECT name, seen_at, stopped, status, ${ALIVE} AS alive FROM worker ORDER BY name`);
}

/** For an embedded store that has just been opened: no worker can have outlived its last owner. */
export async function dismissWorkers(sql: Sql): Promise<void> {
  await sql("UPDATE worker SET stopped = true WHERE NOT stopped");
}

/** Tells the run to read its workers' statuses now, without waiting for its next poll. */
export async function announce(sql: Sql): Promise<void> {
  await sql(`NOTIFY ${NOTIFY_CHANNEL}, 'workers'`);
}
