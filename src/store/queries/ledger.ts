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

/** At most `limit` rows: those just below `before`, those just above `after`, or with neither the newest. */
export interface Range {
  limit: number;
  before?: number;
  after?: number;
}

/**
 * The condition, with its values, that picks from `proposal` the rows in a range that pass the filter. It walks an index
 * once for each kind and outcome that may pass, so it reads at most 28 times `limit` ids however long the ledger is.
 */
export function rowsIn(
  { villager, kind, verdict, failed }: LedgerFilter,
  { limit, before = Number.MAX_SAFE_INTEGER, after }: Range,
): { where: string; values: unknown[] } {
  const ofVerdict = [...(verdict === "refused" ? [] : [""]), ...(verdict === "accepted" ? [] : CHECKS)];
  const outcomes = ofVerdict.filter((outcome) => failed === undefined || outcome === failed);
  const [sameOutcome, beyond, order] = after === undefined ? [">=", "<", "DESC"] : ["<=", ">", "ASC"];
  const kinds = kind === undefined ? ROW_KINDS : [kind];
  return {
    // The outcome is compared as a range. With =, Postgres would drop it from the ORDER BY, and might scan the primary
    // key instead of the index.
    where: `id = ANY (ARRAY (
       SELECT id FROM unnest($1::text[]) AS k, unnest($2::text[]) AS o, LATERAL (
         SELECT id FROM proposal
          WHERE ${villager === undefined ? "" : "villager = $5 AND"} kind = k AND ${OUTCOME} ${sameOutcome} o
            AND (${OUTCOME}, id) ${beyond} (o, $3)
          ORDER BY ${OUTCOME} ${order}, id ${order} LIMIT $4) found
        ORDER BY id ${order} LIMIT $4))`,
    values: [kinds, outcomes, after ?? before, limit, ...(villager === undefined ? [] : [villager])],
  };
}

/** The rows in a range that pass the filter, newest first. */
export function newestRows(sql: Sql, filter: LedgerFilter, range: Range): Promise<ProposalRow[]> {
  const { where, values } = rowsIn(filter, range);
  return sql(`SELECT * FROM proposal WHERE ${where} ORDER BY id DESC`, values);
}

/** Every row that passes the filter, oldest first, a page at a time. */
export async function* ledgerPages(sql: Sql, filter: LedgerFilter): AsyncGenerator<ProposalRow[]> {
  const chosen = (["villager", "kind", "verdict", "failed"] as const).filter((column) => filter[column] !== undefined);
  const tests = chosen.map((column, index) => `AND ${column} = $${index + 2}`).join(" ");
  for (let after = 0; ;) {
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
