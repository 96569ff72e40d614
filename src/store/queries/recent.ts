// The page's queries on recent activity. Each query reads a bounded window, since the embedded store has one session
// for everybody.

import type { Check } from "../../law/verdict.js";
import type { CallTime } from "../../measure/workload.js";
import type { Sql } from "../sql.js";
import { type FailedRequest, failedRequests } from "../tables/call.js";
import { LAST_ABANDONED, PLAYING } from "../tables/history.js";
import type { ProposalRow } from "../tables/proposal.js";
import { type LedgerFilter, rowsIn } from "./ledger.js";
import { type RequestSummary, summarize } from "./requests.js";

export const ROWS_COUNTED = 5000;
const FAILURES_SEARCHED = 1000;
const MEMORIES_SEARCHED = 1000;
const MOST_CALLS = 1500;

/** Rows whose reasons differ only in their numbers and names. `reason` is one of them. */
export interface VerdictCount {
  failed: Check | null;
  reason: string | null;
  rows: number;
}

/** Over the newest `ROWS_COUNTED` rows that pass the filter, commonest first. */
export function countVerdicts(sql: Sql, filter: LedgerFilter): Promise<VerdictCount[]> {
  const { where, values } = rowsIn(filter, { limit: ROWS_COUNTED });
  return sql(
    `SELECT failed, min(reason) AS reason, sum(rows)::int AS rows
       FROM (SELECT failed, reason, count(*) AS rows FROM proposal WHERE ${where} GROUP BY 1, 2) exact
      GROUP BY failed, regexp_replace(reason, '[0-9][0-9.]*|[[:upper:]][[:alpha:]]*', '', 'g') ORDER BY 3 DESC, 2`,
    values,
  );
}

/** The newest `FAILURES_SEARCHED` requests of the history being played that ever had a call fail. */
async function onceFailed(sql: Sql): Promise<number[]> {
  const newest = await sql<{ request: number }>(
    `SELECT DISTINCT request FROM call WHERE failure IS NOT NULL AND request > ${LAST_ABANDONED}
      ORDER BY request DESC LIMIT $1`,
    [FAILURES_SEARCHED],
  );
  return newest.map(({ request }) => request);
}

/** Those of `onceFailed` that still have no answer. */
export async function latestFailures(sql: Sql): Promise<FailedRequest[]> {
  return failedRequests(sql, await onceFailed(sql));
}

/** Those of `onceFailed` that have a row by now, newest row first. */
export async function latestRecoveries(sql: Sql, limit: number): Promise<(RequestSummary & { row: number })[]> {
  const summaries = await summarize(sql, await onceFailed(sql));
  const answered = [...summaries.values()].flatMap(({ row, ...summary }) => (row === null ? [] : { ...summary, row }));
  return answered.sort((a, b) => b.row - a.row).slice(0, limit);
}

/** SQL for the spans in the past of the history being played. Ordered by `ordinality`, they are read only as needed. */
const PAST = `lineage(${PLAYING}) WITH ORDINALITY AS past`;

/** Those in the past of the history being played, newest first. */
export function rowsUpTo(sql: Sql, villager: string, tick: number, limit: number): Promise<ProposalRow[]> {
  return sql(
    `SELECT found.* FROM ${PAST}, LATERAL (
       SELECT * FROM proposal p
        WHERE villager = $1 AND tick <= least($2, to_tick) AND id > after_row AND id <= last_row
          AND coalesce((SELECT request > after_request FROM answer WHERE proposal = p.id), true)
        ORDER BY id DESC LIMIT $3) found
      ORDER BY ordinality, id DESC LIMIT $3`,
    [villager, tick, limit],
  );
}

export interface StoredMemory {
  id: number;
  tick: number;
  kind: string;
  text: string;
  said_by: number | null;
  drawn_from: number[] | null;
}

const MEMORY = "id, tick, kind, text, said_by, drawn_from";

/** What a character has recently said, heard and thought, newest first. */
export function wordsUpTo(sql: Sql, villager: string, tick: number): Promise<StoredMemory[]> {
  return sql(
    `SELECT * FROM (
       SELECT found.* FROM ${PAST}, LATERAL (
         SELECT ${MEMORY} FROM memory WHERE villager = $1 AND tick <= $2 AND id > after_memory AND id <= last_memory
          ORDER BY id DESC LIMIT $3) found
        ORDER BY ordinality, id DESC LIMIT $3) newest
      WHERE kind IN ('heard', 'thought') OR (kind = 'did' AND text LIKE 'told %') ORDER BY id DESC`,
    [villager, tick, MEMORIES_SEARCHED],
  );
}

export function memoriesById(sql: Sql, ids: readonly number[]): Promise<StoredMemory[]> {
  return sql(`SELECT ${MEMORY} FROM memory WHERE id = ANY ($1::bigint[]) ORDER BY id`, [ids]);
}

export interface PlacedCall extends CallTime {
  villager: string | null;
  row: number | null;
  started_at: Date;
}

/** The calls for what was asked between these ticks, and the newest few, which may be retries of older requests. */
export function callsAround(sql: Sql, from: number, to: number): Promise<PlacedCall[]> {
  // Ordered by id, a request's calls would be found by walking the whole table, as PGlite gathers no statistics.
  return sql(
    `SELECT found.* FROM (
       (SELECT id FROM request WHERE tick BETWEEN $1 AND $2 AND id > ${LAST_ABANDONED} ORDER BY tick DESC LIMIT $3)
       UNION (SELECT request FROM call ORDER BY id DESC LIMIT 20)) chosen,
     LATERAL (
       SELECT worker, r.kind, r.villager, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, failure,
              (SELECT proposal FROM answer WHERE request = r.id AND call = c.id) AS row
         FROM request r JOIN call c ON c.request = r.id WHERE r.id = chosen.id ORDER BY c.started_at DESC LIMIT 10) found
      WHERE chosen.id > ${LAST_ABANDONED} ORDER BY started_at`,
    [from, to, MOST_CALLS],
  );
}
