import type { Asking, Content, Request } from "../../law/request.js";
import type { Verdict } from "../../law/verdict.js";
import { CONTENT, withContent } from "../legacy.js";
import type { Sql } from "../sql.js";
import type { Call, RecallRecord } from "../tables/call.js";
import { type HistorySpan, PLAYING } from "../tables/history.js";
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
 * Of one span in the past of `history`: the exchanges that were adopted in `(from, to]`, and those asked in it and not
 * adopted by the span's end, in the order in which a replay needs them. A replay needs no `calls`, and they are most of
 * the bytes.
 */
export function exchangesIn(
  sql: Sql,
  history: number,
  { to_tick, after_request, last_request }: HistorySpan,
  [from, to]: [number, number],
  withCalls: boolean,
): Promise<Exchange[]> {
  const columns = COLUMNS.map((column) => (column === "answer" ? "c.answer" : column)).join(", ");
  return withContent(
    sql,
    `WITH past AS MATERIALIZED (SELECT * FROM lineage($5))
     SELECT found.* FROM (
       SELECT request AS id, tick AS at, tick AS adopted FROM adoption WHERE tick > $1 AND tick <= $2
       UNION ALL
       SELECT id, tick, NULL FROM request r WHERE tick > $1 AND tick <= $2
          AND coalesce((SELECT tick FROM adoption WHERE request = r.id) > $3, true)) chosen,
     LATERAL (
       SELECT r.id, r.run, r.tick, ${ASKING} AS asking, ${CONTENT}, chosen.adopted,
              (SELECT to_json(p) FROM (SELECT ${columns} FROM proposal WHERE id = a.proposal) p) AS row,
              (SELECT proposal FROM step_refusal JOIN past USING (history)
                WHERE request = r.id AND (SELECT tick FROM proposal p WHERE p.id = step_refusal.proposal) <= to_tick) AS step_row,
              (SELECT coalesce(json_agg(made), '[]') FROM (
                 SELECT worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, prompt, recall, thinking, stop,
                        failure, message, decisions
                   FROM call WHERE $4 AND request = r.id ORDER BY id) made) AS calls
         FROM request r LEFT JOIN villager v ON v.name = r.villager
         LEFT JOIN answer a ON a.request = r.id LEFT JOIN call c ON c.id = a.call
        WHERE r.id = chosen.id LIMIT 1) found
      WHERE chosen.id > $6 AND chosen.id <= $7 ORDER BY chosen.at, chosen.id`,
    [from, to, to_tick, withCalls, history, after_request, last_request],
  );
}

/** SQL for the requests `r` in the past of the history being played, each with its `villager` as `v`. */
const PAST_REQUESTS = `lineage(${PLAYING}) JOIN request r ON r.id > after_request AND r.id <= last_request
  JOIN villager v ON v.name = r.villager`;

/** The last view that this character was asked from, at or before the tick. */
export async function lastAsking(sql: Sql, name: string, tick: number): Promise<Asking | undefined> {
  const [last] = await sql<{ asking: Asking }>(
    `SELECT ${ASKING} AS asking FROM ${PAST_REQUESTS}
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
       FROM ${PAST_REQUESTS} WHERE r.villager = $1 AND r.tick = $2 AND r.kind = 'plan'`,
    [name, tick],
  );
  return asked;
}

/** The newest request by this tick of the history being played, or 0. */
export async function lastRequestBy(sql: Sql, tick: number): Promise<number> {
  const [last] = await sql<{ id: number }>(
    `SELECT greatest(after_request, (SELECT max(id) FROM request WHERE id > after_request AND id <= last_request AND tick <= $1)) AS id
       FROM lineage(${PLAYING}) WHERE from_tick < greatest($1, 1) ORDER BY history DESC LIMIT 1`,
    [tick],
  );
  return last?.id ?? 0;
}

/** A plan that was answered. `ms` is what its call took, without any time spent on loading a model. */
export interface AnsweredPlan extends Pick<Exchange, "run" | "asking" | "content"> {
  row: Unjudged & Verdict & { id: number };
  ms: number;
}

/** The newest in the past of the history being played, first. With a `villager`, only that one's. */
export function lastPlans(sql: Sql, villager: string | undefined, limit: number): Promise<AnsweredPlan[]> {
  return withContent(
    sql,
    `SELECT found.* FROM lineage(${PLAYING}) WITH ORDINALITY AS past, LATERAL (
       SELECT r.id, r.run, ${ASKING} AS asking, ${CONTENT},
              (SELECT to_json(p) FROM proposal p WHERE id = a.proposal) AS row,
              (SELECT busy_ms - load_ms FROM call WHERE id = a.call) AS ms
         FROM request r JOIN answer a ON a.request = r.id JOIN villager v ON v.name = r.villager
        WHERE r.id > after_request AND r.id <= last_request AND r.kind = 'plan' AND r.villager = coalesce($1, r.villager)
        ORDER BY r.id DESC LIMIT $2) found
      ORDER BY ordinality, id DESC LIMIT $2`,
    [villager, limit],
  );
}
