import { CHECKS, ROW_KINDS } from "../../law/verdict.js";
import type { Sql } from "../sql.js";
import type { ProposalRow } from "../tables/proposal.js";

const ROWS_AT_ONCE = 2000;

export interface LedgerFilter {
  villager?: string;
  kind?: string;
  verdict?: string;
  failed?: string;
}

/** SQL for a row's outcome: the check that refused it, or '' if it was accepted. */
const OUTCOME = "coalesce(failed, '')";

/**
 * The newest rows below an id that pass the filter. It walks an index once for each kind and outcome that may pass,
 * so it reads at most 28 pages' worth of ids however long the ledger is.
 */
export function newestRows(
  sql: Sql,
  { villager, kind, verdict, failed }: LedgerFilter,
  { limit, before = Number.MAX_SAFE_INTEGER }: { limit: number; before?: number },
): Promise<ProposalRow[]> {
  const ofVerdict = [...(verdict === "refused" ? [] : [""]), ...(verdict === "accepted" ? [] : CHECKS)];
  const outcomes = ofVerdict.filter((outcome) => failed === undefined || outcome === failed);
  // The outcome is compared as a range. With =, Postgres would drop it from the ORDER BY, and might scan the primary
  // key instead of the index.
  return sql(
    `SELECT * FROM proposal WHERE id = ANY (ARRAY (
       SELECT id FROM unnest($1::text[]) AS k, unnest($2::text[]) AS o, LATERAL (
         SELECT id FROM proposal
          WHERE ${villager === undefined ? "" : "villager = $5 AND"} kind = k AND ${OUTCOME} >= o
            AND (${OUTCOME}, id) < (o, $3)
          ORDER BY ${OUTCOME} DESC, id DESC LIMIT $4) found
        ORDER BY id DESC LIMIT $4))
      ORDER BY id DESC`,
    [kind === undefined ? ROW_KINDS : [kind], outcomes, before, limit, ...(villager === undefined ? [] : [villager])],
  );
}

/** Every row that passes the filter, oldest first, a page at a time. */
export async function* ledgerPages(sql: Sql, filter: LedgerFilter): AsyncGenerator<ProposalRow[]> {
  const chosen = (["villager", "kind", "verdict", "failed"] as const).filter((column) => filter[column] !== undefined);
  const tests = chosen.map((column, index) => `AND ${column} = $${index + 2}`).join(" ");
  for (let after = 0; ; ) {
    const rows = await sql<ProposalRow>(
      `SELECT * FROM proposal WHERE id > $1 ${tests} ORDER BY id LIMIT ${ROWS_AT_ONCE}`,
      [after, ...chosen.map((column) => filter[column])],
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = last.id;
  }
}
