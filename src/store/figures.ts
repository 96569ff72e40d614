/** The sums that a report is made from, each over the ticks in `(from, to]`. */
import type { TimedCalls } from "../measure/labour.js";
import type { Sql } from "./sql.js";

export interface Ticks {
  from: number;
  to: number;
}

export interface RowCount {
  villager: string;
  kind: string;
  failed: string | null;
  rows: number;
}

export function countRows(sql: Sql, { from, to }: Ticks): Promise<RowCount[]> {
  return sql(
    "SELECT villager, kind, failed, count(*) AS rows FROM proposal WHERE tick > $1 AND tick <= $2 GROUP BY 1, 2, 3",
    [from, to],
  );
}

export type CallSum = TimedCalls & { run: number; period: number };

/** A period is `width` ticks long, counted from tick 0. */
export function sumCalls(sql: Sql, { from, to }: Ticks, width: number): Promise<CallSum[]> {
  const sums = ["busy", "load", "embed", "prompt", "output"].map((part) => `sum(${part}_ms::float8) AS ${part}_ms`);
  return sql(
    `SELECT r.run, (r.tick - 1) / $3 AS period, c.worker, r.kind, c.failure, count(*) AS calls, ${sums.join(", ")},
            1000 * date_part('epoch', min(started_at)) AS began, 1000 * date_part('epoch', max(started_at)) + max(busy_ms) AS ended
       FROM call c JOIN request r ON r.id = c.request WHERE r.tick > $1 AND r.tick <= $2 GROUP BY 1, 2, 3, 4, 5`,
    [from, to, width],
  );
}

export interface Waits {
  /** Null for everybody together. */
  villager: string | null;
  gap_median: number | null;
  gap_worst: number | null;
  age_median: number | null;
  age_worst: number | null;
}

/** The gaps between one villager's adopted plans within a run, and their ages when adopted. */
export function measureWaits(sql: Sql, { from, to }: Ticks): Promise<Waits[]> {
  const spread = (name: string): string =>
    `percentile_cont(0.5) WITHIN GROUP (ORDER BY ${name}) AS ${name}_median, max(${name}) AS ${name}_worst`;
  return sql(
    `SELECT villager, ${spread("gap")}, ${spread("age")} FROM (
       SELECT r.villager, a.tick - r.tick AS age, a.tick - lag(a.tick) OVER (PARTITION BY r.run, r.villager ORDER BY a.tick) AS gap
         FROM adoption a JOIN request r ON r.id = a.request WHERE r.kind = 'plan' AND r.tick > $1 AND r.tick <= $2) adopted
      GROUP BY ROLLUP (villager)`,
    [from, to],
  );
}
