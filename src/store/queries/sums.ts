/** The sums that triggers keep of calls, rows and adoptions. Each is read for a list of runs. */

import type { Histogram } from "../../measure/spread.js";
import type { TimedCalls } from "../../measure/workload.js";
import type { Sql } from "../sql.js";

export interface RowCount {
  villager: string;
  kind: string;
  failed: string | null;
  rows: number;
}

export function countRows(sql: Sql, runs: readonly number[]): Promise<RowCount[]> {
  return sql(
    `SELECT villager, kind, nullif(failed, '') AS failed, sum(rows) AS rows
       FROM verdict_count WHERE run = ANY ($1) GROUP BY 1, 2, 3`,
    [runs],
  );
}

export type CallSum = TimedCalls & { run: number; period: number };

/** A period is `width` ticks long, counted from tick 0. That is a whole number of stretches. */
export function sumCalls(sql: Sql, runs: readonly number[], width: number): Promise<CallSum[]> {
  const sums = ["calls", "busy_ms", "load_ms", "embed_ms", "prompt_ms", "output_ms"].map(
    (column) => `sum(${column}) AS ${column}`,
  );
  return sql(
    `SELECT run, from_tick / $2 AS period, worker, kind, nullif(failure, '') AS failure, ${sums.join(", ")},
            1000 * date_part('epoch', min(began)) AS began, 1000 * date_part('epoch', max(ended)) AS ended
       FROM call_sum WHERE run = ANY ($1) GROUP BY 1, 2, 3, 4, 5`,
    [runs, width],
  );
}

export interface WaitCount {
  /** A plan's age when it was adopted, or the gap since its character's last plan in that run. */
  wait: "age" | "gap";
  villager: string;
  ticks: Histogram;
}

export function countWaits(sql: Sql, runs: readonly number[]): Promise<WaitCount[]> {
  return sql(
    `SELECT wait, villager, json_agg(ARRAY[ticks, plans]) AS ticks FROM wait_count WHERE run = ANY ($1) GROUP BY 1, 2`,
    [runs],
  );
}
