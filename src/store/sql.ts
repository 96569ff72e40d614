import { hash } from "node:crypto";
import pRetry from "p-retry";
import pg from "pg";

/**
 * Runs a statement and gives its rows. If `values` is given, even empty, the statement is prepared, since PGlite takes
 * longer to plan one than to run it.
 */
export type Sql = <Row = unknown>(text: string, values?: readonly unknown[]) => Promise<Row[]>;

const BIGINT_ARRAY = 1016;
/** pg gives these no code. */
const CUT_OFF = /^(Connection terminated|timeout (exceeded|expired)|Query read timeout|Client .* is not queryable)/;

// Ticks and ids stay far below 2^53. These are set for each query, because BullMQ shares the pool.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(BIGINT_ARRAY, (text: string) => JSON.parse(`[${text.slice(1, -1)}]`));

export function sqlOn(client: pg.Pool | pg.PoolClient): Sql {
  return async <Row>(text: string, values?: readonly unknown[]) => {
    const prepared = values && { name: hash("sha256", text, "base64url"), values: [...values] };
    return (await client.query({ text, types, ...prepared })).rows as Row[];
  };
}

/** The embedded store has one session, so `work` must use only the `sql` that it is given. */
export async function inTransaction<Result>(pool: pg.Pool, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const result = await work(sqlOn(client));
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, and works when the connection is what failed.
    client.release(true);
    throw error;
  }
}

/** Whether the database is away or short of something, so that the same statement may work later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|25006|40|53|57|58)/.test(error.code ?? "");
  return (
    error instanceof AggregateError || (error instanceof Error && ("syscall" in error || CUT_OFF.test(error.message)))
  );
}

/** Runs `work` again every half second for as long as the database is away, or until the signal is aborted. */
export function throughOutages<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
  onOutage?: (error: Error) => void,
): Promise<Result> {
  const shouldRetry = ({ error }: { error: Error }): boolean => {
    if (!isOutage(error) || signal.aborted) return false;
    onOutage?.(error);
    return true;
  };
  return pRetry(work, { retries: Infinity, factor: 1, minTimeout: 500, shouldRetry });
}

/** Escapes what a `text` column cannot hold: NUL, and half of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON that a `jsonb` column can hold. It refuses the same characters as `text`. */
export function storableJson(value: unknown): string {
  return JSON.stringify(value, (_key, inner) => (typeof inner === "string" ? storable(inner) : inner));
}
