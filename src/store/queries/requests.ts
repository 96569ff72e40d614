import type { Check } from "../../law/verdict.js";
import type { Sql } from "../sql.js";

/** Whose a request is, and what came of it. */
export interface RequestSummary {
  request: number;
  kind: string;
  /** Null for an `embed`. */
  villager: string | null;
  tick: number;
  /** Its row in the ledger, once it has one, and the check that refused that. */
  row: number | null;
  failed: Check | null;
}

/** By id. Every lookup here is by key. */
export async function summarize(sql: Sql, requests: readonly number[]): Promise<Map<number, RequestSummary>> {
  const found = await sql<RequestSummary>(
    `SELECT found.* FROM unnest($1::bigint[]) AS wanted, LATERAL (
       SELECT r.id AS request, r.kind, r.villager, r.tick, a.proposal AS row,
              (SELECT failed FROM proposal WHERE id = a.proposal) AS failed
         FROM request r LEFT JOIN answer a ON a.request = r.id WHERE r.id = wanted LIMIT 1) found`,
    [requests],
  );
  return new Map(found.map((summary) => [summary.request, summary]));
}

/** Such as "plan for Ada, tick 120: row 12, refused by reach". */
export function describeRequest({ kind, villager, tick, row, failed }: RequestSummary): string {
  const outcome = row === null ? "" : `: row ${row}, ${failed ? `refused by ${failed}` : "accepted"}`;
  return `${kind}${villager === null ? "" : ` for ${villager}`}, tick ${tick}${outcome}`;
}
