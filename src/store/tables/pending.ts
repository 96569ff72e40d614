import type { Ending, Request, RequestResult } from "../../law/request.js";
import type { CallTime } from "../../measure/workload.js";
import { CONTENT, withContent } from "../legacy.js";
import type { Sql } from "../sql.js";
import { LAST_ABANDONED } from "./history.js";
import { newestPlan, type ProposalRow } from "./proposal.js";
import { ASKING } from "./request.js";

export const NOTIFY_CHANNEL = "firstlight";

/** A result stays in the table `pending` until the save of the boundary that took it, so a crash loses none. */
export interface StoredResult extends RequestResult {
  row: ProposalRow | null;
  calls: (CallTime & { message: string | null })[];
}

export async function endRequest(sql: Sql, request: number, ending: Ending): Promise<void> {
  await sql(
    `WITH ended AS (
       INSERT INTO pending (request, state) SELECT $1, $2 WHERE $2 = 'done' OR NOT EXISTS (SELECT FROM answer WHERE request = $1)
       ON CONFLICT (request) DO UPDATE SET state = $2 WHERE pending.state <> 'done')
     SELECT pg_notify('${NOTIFY_CHANNEL}', '')`,
    [request, ending],
  );
}

/** Those of the history being played. Every lookup here is by key, so it costs the same however long the ledger is. */
export function readResults(sql: Sql): Promise<StoredResult[]> {
  return withContent(
    sql,
    `SELECT p.state AS ending, found.* FROM pending p, LATERAL (
       SELECT r.id, r.run, r.tick, ${ASKING} AS asking, to_json(own) AS row, ${CONTENT},
              coalesce(p.state = 'done' AND own.verdict = 'accepted' AND (r.kind <> 'plan' OR own.id = (
                SELECT id FROM ${newestPlan("r.id")} newest)), false) AS adoptable,
              (SELECT coalesce(json_agg(c), '[]') FROM (
                 SELECT worker, r.kind, failure, message, busy_ms, load_ms, embed_ms, prompt_ms, output_ms
                   FROM call WHERE request = r.id ORDER BY id) c) AS calls
         FROM request r LEFT JOIN villager v ON v.name = r.villager
         LEFT JOIN answer a ON a.request = r.id LEFT JOIN proposal own ON own.id = a.proposal
        WHERE r.id = p.request LIMIT 1) found
      WHERE p.state <> 'open' AND p.request > ${LAST_ABANDONED} ORDER BY p.request`,
    [],
  );
}

/** It matches on the ending too, so that a failed request which a retry has since answered is not deleted. */
export async function clearResults(sql: Sql, results: readonly Pick<RequestResult, "id" | "ending">[]): Promise<void> {
  if (results.length === 0) return;
  await sql("DELETE FROM pending WHERE (request, state) IN (SELECT * FROM unnest($1::bigint[], $2::text[]))", [
    results.map(({ id }) => id),
    results.map(({ ending }) => ending),
  ]);
}

export function openRequests(sql: Sql, olderThanSeconds: number): Promise<Request[]> {
  return sql(
    `SELECT found.* FROM pending p, LATERAL (
       SELECT r.id, r.run, r.tick, ${ASKING} AS asking
         FROM request r LEFT JOIN villager v ON v.name = r.villager WHERE r.id = p.request LIMIT 1) found
      WHERE p.state = 'open' AND p.asked_at <= now() - make_interval(secs => $1) ORDER BY p.request`,
    [olderThanSeconds],
  );
}

/** Gives up every open request, and every result that has not been taken. */
export async function dropPending(sql: Sql): Promise<void> {
  await sql("DELETE FROM pending");
}
