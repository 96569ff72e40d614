import type { Asking, Content, Request } from "../../law/request.js";
import type { Verdict } from "../../law/verdict.js";
import { CONTENT, withContent } from "../legacy.js";
import type { Sql } from "../sql.js";
import type { Call, RecallRecord } from "../tables/call.js";
import type { Unjudged } from "../tables/proposal.js";
import { COLUMNS } from "../tables/proposal.js";
import { ASKING } from "../tables/request.js";

/** One request with everything that came of it. A recording is a list of these. */
export interface Exchange extends Request {
  /** Its ledger row. `answer` is exactly as it came, with none of the ledger's escapes. */
  row: (Unjudged & Verdict) | null;
  content: Content | null;
  /** The tick at which the answer was adopted. */
  adopted: number | null;
  /** The id of the row of kind `step` that ended it. A replay produces the rest of that row. */
  step_row: number | null;
  calls: (Omit<Call, "request" | "started_at" | "answer"> & { started_at: string })[];
}

/**
 * The exchanges that were adopted in `(from, to]`, and those asked in it and not adopted by `end`, in the order
 * in which a replay needs them. A replay needs no `calls`, and they are most of the bytes.
 */
export function exchangesIn(sql: Sql, from: number, to: number, end: number, withCalls: boolean): Promise<Exchange[]> {
  const columns = COLUMNS.map((column) => (column === "answer" ? "c.answer" : column)).join(", ");
  return withContent(
    sql,
    `SELECT found.* FROM (
       SELECT request AS id, tick AS at, tick AS adopted FROM adoption WHERE tick > $1 AND tick <= $2
       UNION ALL
       SELECT id, tick, NULL FROM request r WHERE tick > $1 AND tick <= $2
          AND coalesce((SELECT tick FROM adoption WHERE request = r.id) > $3, true)) chosen,
     LATERAL (
       SELECT r.id, r.run, r.tick, ${ASKING} AS asking, ${CONTENT}, chosen.adopted,
              (SELECT to_json(p) FROM (SELECT ${columns} FROM proposal WHERE id = a.proposal) p) AS row,
              (SELECT proposal FROM step_refusal WHERE request = r.id) AS step_row,
              (SELECT coalesce(json_agg(made), '[]') FROM (
                 SELECT worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, prompt, recall, thinking, stop,
                        failure, message, decisions
                   FROM call WHERE $4 AND request = r.id ORDER BY id) made) AS calls
         FROM request r LEFT JOIN villager v ON v.name = r.villager
         LEFT JOIN answer a ON a.request = r.id LEFT JOIN call c ON c.id = a.call
        WHERE r.id = chosen.id LIMIT 1) found
     ORDER BY chosen.at, chosen.id`,
    [from, to, end, withCalls],
  );
}

/** The last view that this character was asked from, at or before the tick. */
export async function lastAsking(sql: Sql, name: string, tick: number): Promise<Asking | undefined> {
  const [last] = await sql<{ asking: Asking }>(
    `SELECT ${ASKING} AS asking FROM request r JOIN villager v ON v.name = r.villager
      WHERE r.villager = $1 AND r.tick <= $2 ORDER BY r.tick DESC LIMIT 1`,
    [name, tick],
  );
  return last?.asking;
}

/** The plan that this character was asked for at exactly this tick, with its run and the tick at which recall stopped. */
export async function planAskedAt(
  sql: Sql,
  name: string,
  tick: number,
): Promise<{ asking: Asking; run: number; recall: RecallRecord | null } | undefined> {
  const [asked] = await sql<{ asking: Asking; run: number; recall: RecallRecord | null }>(
    `SELECT ${ASKING} AS asking, r.run,
            (SELECT recall FROM call WHERE id = (SELECT call FROM answer WHERE request = r.id)) AS recall
       FROM request r JOIN villager v ON v.name = r.villager WHERE r.villager = $1 AND r.tick = $2 AND r.kind = 'plan'`,
    [name, tick],
  );
  return asked;
}
