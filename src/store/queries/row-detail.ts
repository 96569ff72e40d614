import type { Asking, Content } from "../../law/request.js";
import { CONTENT, withContent } from "../legacy.js";
import type { Sql } from "../sql.js";
import type { Call } from "../tables/call.js";
import { PLAYING } from "../tables/history.js";
import type { ProposalRow } from "../tables/proposal.js";
import { ASKING } from "../tables/request.js";

/**
 * How a row came about, and what came of it. For a row of kind `step`, it describes the answer that the step came from.
 */
export interface RowDetail {
  request: number;
  run: number;
  /** The row's history, and whether the row is outside the past of the one being played. */
  history: number;
  abandoned: boolean;
  asking: Asking;
  /** The row that holds the model's answer. */
  row: ProposalRow;
  content: Content | null;
  call: Required<Omit<Call, "request" | "started_at" | "failure" | "message">>;
  attempts: number;
  adopted: number | null;
  /** The row that refused it when due. */
  ended: Pick<ProposalRow, "id" | "tick" | "failed" | "reason"> | null;
}

export async function readRow(sql: Sql, id: number): Promise<ProposalRow | undefined> {
  const [row] = await sql<ProposalRow>("SELECT * FROM proposal WHERE id = $1", [id]);
  return row;
}

/** Every lookup here is by key. */
export async function readRowDetail(sql: Sql, row: number): Promise<RowDetail | undefined> {
  const [detail] = await withContent<RowDetail>(
    sql,
    `WITH past AS MATERIALIZED (SELECT * FROM lineage(${PLAYING}))
     SELECT r.id AS request, r.run, ${ASKING} AS asking, ${CONTENT}, own.history, own.abandoned,
            (SELECT to_json(p) FROM proposal p WHERE id = a.proposal) AS row,
            (SELECT to_json(c) FROM call c WHERE id = a.call) AS call,
            (SELECT count(*) FROM call WHERE request = r.id) AS attempts,
            (SELECT tick FROM adoption WHERE request = r.id
                AND (own.abandoned OR tick <= (SELECT to_tick FROM past WHERE history = run.history))) AS adopted,
            (SELECT json_build_object('id', p.id, 'tick', p.tick, 'failed', failed, 'reason', reason)
               FROM step_refusal s JOIN proposal p ON p.id = s.proposal LEFT JOIN past USING (history)
              WHERE s.request = r.id AND CASE WHEN own.abandoned THEN history = own.history ELSE p.tick <= to_tick END) AS ended
       FROM answer a JOIN request r ON r.id = a.request JOIN villager v ON v.name = r.villager JOIN run ON run.id = r.run,
            LATERAL (SELECT coalesce((SELECT history FROM step_refusal WHERE proposal = $1), run.history) AS history) made,
            LATERAL (SELECT made.history, NOT EXISTS (
              SELECT FROM past WHERE history = made.history AND $1 <= last_row
                 AND (SELECT tick FROM proposal WHERE id = $1) <= to_tick) AS abandoned) own
      WHERE a.request = coalesce((SELECT request FROM answer WHERE proposal = $1),
                                 (SELECT request FROM step_refusal WHERE proposal = $1))`,
    [row],
  );
  return detail;
}
