import type { SequenceCount, Stretch, Tally } from "../../measure/tally.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";

/** What a save writes: the run's tally so far, the stretches that have changed, and each new plan's sequence. */
export interface Counted {
  tally: Tally;
  stretches: Stretch[];
  sequences: string[];
}

/** SQL for the `run` under which `sequence_count` sums all of the history being played: 0, then -1, and so on. */
const WHOLE_HISTORY = `1 - ${PLAYING}`;

export async function writeCounted(sql: Sql, run: number, { tally, stretches, sequences }: Counted): Promise<void> {
  const { lived, due, plans, walks, walks_arrived } = tally;
  await sql(
    `WITH tallied AS (
       INSERT INTO tally VALUES ($1, $2, $3, $5, $6, $7)
           ON CONFLICT (run) DO UPDATE SET lived = $2, due = $3, plans = $5, walks = $6, walks_arrived = $7)
     INSERT INTO stretch SELECT $1, "from", "to", pace, seconds, lived[1], lived[2], lived[3]
       FROM json_to_recordset($4) AS ("from" bigint, "to" bigint, pace real, seconds real, lived int[])
         ON CONFLICT (run, from_tick) DO UPDATE SET to_tick = excluded.to_tick, pace = excluded.pace,
            seconds = excluded.seconds, lived = excluded.lived, on_plan = excluded.on_plan, active = excluded.active`,
    [run, JSON.stringify(lived), JSON.stringify(due), JSON.stringify(stretches), plans, walks, walks_arrived],
  );
  if (sequences.length === 0) return;
  await sql(
    `INSERT INTO sequence_count AS had
     SELECT run, sequence, count(*) FROM unnest(ARRAY[$1::int, ${WHOLE_HISTORY}]) AS run, unnest($2::text[]) AS sequence
      GROUP BY 1, 2
         ON CONFLICT (run, sequence) DO UPDATE SET plans = had.plans + excluded.plans`,
    [run, sequences],
  );
}

/** Of one run, or of the history being played. */
export async function commonestSequence(sql: Sql, run?: number): Promise<SequenceCount | undefined> {
  const [commonest] = await sql<SequenceCount>(
    `SELECT sequence, plans FROM sequence_count WHERE run = coalesce($1, ${WHOLE_HISTORY})
      ORDER BY plans DESC, sequence LIMIT 1`,
    [run],
  );
  return commonest;
}

export function readTallies(sql: Sql, runs: readonly number[]): Promise<Tally[]> {
  return sql("SELECT lived, due, plans, walks, walks_arrived FROM tally WHERE run = ANY ($1) ORDER BY run", [runs]);
}

/** One run's stretches within one period, as one. `villagers` and `pace` are as they stood at its end. */
export interface Period extends Stretch {
  run: number;
  period: number;
  villagers: number;
}

/** Of every run, oldest first. A period is `width` ticks long, counted from tick 0. */
export function readPeriods(sql: Sql, width: number): Promise<Period[]> {
  return sql(
    `SELECT run, from_tick / $1 AS period, min(from_tick) AS "from", max(to_tick) AS "to", sum(seconds::float8) AS seconds,
            ARRAY[sum(lived), sum(on_plan), sum(active)] AS lived,
            (array_agg(pace ORDER BY from_tick DESC) FILTER (WHERE pace IS NOT NULL))[1] AS pace,
            (array_agg(round(lived::real / (to_tick - from_tick)) ORDER BY from_tick DESC))[1] AS villagers
       FROM stretch GROUP BY 1, 2 ORDER BY 1, 2`,
    [width],
  );
}
