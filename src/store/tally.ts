import type { Tally } from "../measure/tally.js";
import type { Sql } from "./sql.js";

export interface TimedTally extends Tally {
  /** Ticks a second. Null at full pace, where nobody is asked. */
  pace: number | null;
  seconds: number;
}

export async function writeTally(
  sql: Sql,
  run: number,
  { from, to, pace, seconds, lived, due }: TimedTally,
): Promise<void> {
  await sql(
    `INSERT INTO tally VALUES ($1, $2, $3, $4, $5, $6, $7)
     ON CONFLICT (run, from_tick) DO UPDATE SET to_tick = $3, pace = $4, seconds = $5, lived = $6, due = $7`,
    [run, from, to, pace, seconds, JSON.stringify(lived), JSON.stringify(due)],
  );
}

export function readTallies(sql: Sql): Promise<(TimedTally & { run: number })[]> {
  return sql(
    'SELECT run, from_tick AS "from", to_tick AS "to", pace, seconds, lived, due FROM tally ORDER BY from_tick',
  );
}
