import type { Asking } from "../../law/request.js";
import type { Sql } from "../sql.js";
import type { Call } from "../tables/call.js";
import type { Unjudged } from "../tables/proposal.js";
import { ASKING } from "../tables/request.js";

/** One request with all that came of it, except a verdict. */
export interface Exchange {
  request: number;
  run: number;
  tick: number;
  asking: Asking | null;
  /** The row's columns. `answer` is the call's, which is exact. */
  row: Omit<Unjudged, "villager" | "tick" | "kind"> | null;
  shown: number[] | null;
  adopted: number | null;
  calls: (Omit<Call, "request" | "started_at" | "answer"> & { started_at: string })[];
}

/**
 * The exchanges that were adopted in `(from, to]`, and those asked in it and not adopted by `end`, in the order
 * in which a replay needs them. A replay needs no `calls`, and they are most of the bytes.
 */
export function exchangesIn(sql: Sql, from: number, to: number, end: number, withCalls: boolean): Promise<Exchange[]> {
  return sql(
    `SELECT found.* FROM (
       SELECT request AS id, tick AS at, tick AS adopted FROM adoption WHERE tick > $1 AND tick <= $2
       UNION ALL
       SELECT id, tick, NULL FROM request r WHERE tick > $1 AND tick <= $2
          AND coalesce((SELECT tick FROM adoption WHERE request = r.id) > $3, true)) chosen,
     LATERAL (
       SELECT r.id AS request, r.run, r.tick, ${ASKING} AS asking, c.recall -> 'shown' AS shown, chosen.adopted,
              (SELECT to_json(p) FROM (SELECT model, digest, settings, prompt_sha256, tokens_in, tokens_out, grounding, c.answer
                                         FROM proposal WHERE id = a.proposal) p) AS row,
              (SELECT coalesce(json_agg(made), '[]') FROM (
                 SELECT worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, prompt, recall, thinking, stop,
                        failure, message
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
