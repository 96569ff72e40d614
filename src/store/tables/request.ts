import type { Request } from "../../law/request.js";
import { kindOf } from "../../law/request.js";
import type { Sql } from "../sql.js";
import { LAST_ABANDONED } from "./history.js";

/** SQL for the `asking` of the row `r` of `request`, joined to the row `v` of `villager`. */
export const ASKING = `CASE WHEN v.id IS NOT NULL THEN
  json_build_object('topic', r.topic, 'self', v.id, 'tick', r.tick, 'view', r.view) END`;

/** Adds the requests, and opens each. */
export async function addRequests(sql: Sql, requests: readonly Request[]): Promise<void> {
  if (requests.length === 0) return;
  const json = (value: object | undefined): string | null => (value ? JSON.stringify(value) : null);
  await sql(
    `WITH added AS (
       INSERT INTO request SELECT id, run, kind, tick, (SELECT name FROM villager v WHERE v.id = self), topic, view
         FROM unnest($1::bigint[], $2::int[], $3::text[], $4::bigint[], $5::bigint[], $6::json[], $7::json[])
           AS given (id, run, kind, tick, self, topic, view)
       RETURNING id)
     INSERT INTO pending (request) SELECT id FROM added`,
    [
      requests.map(({ id }) => id),
      requests.map(({ run }) => run),
      requests.map(kindOf),
      requests.map(({ tick }) => tick),
      requests.map(({ asking }) => asking?.self ?? null),
      requests.map(({ asking }) => json(asking?.topic)),
      requests.map(({ asking }) => json(asking?.view)),
    ],
  );
}

/** A request, with what a worker needs to decide whether it is still worth sending. */
export interface LoadedRequest extends Request {
  /** The name that the ledger has for the character who is asked. */
  villager: string | null;
  answered: boolean;
  history: number;
  /** Its history has been left. */
  abandoned: boolean;
  /** False once the world has stopped waiting, as it has when somebody retries by hand. */
  open: boolean;
  ticks_old: number;
  seconds_old: number;
  cast_changes: number;
  /** Ticks a second, at the last save. */
  pace: number;
}

/** The EXISTS uses `$1` and not `r.id`, or a store that has no statistics yet would scan the whole table. */
export async function loadRequest(sql: Sql, id: number): Promise<LoadedRequest | undefined> {
  const [loaded] = await sql<LoadedRequest>(
    `SELECT r.id, r.run, r.tick, ${ASKING} AS asking, r.villager,
            EXISTS (SELECT FROM answer WHERE request = $1) AS answered,
            (SELECT history FROM run WHERE id = r.run) AS history, r.id <= ${LAST_ABANDONED} AS abandoned,
            coalesce(p.state = 'open', false) AS open, w.tick - r.tick AS ticks_old,
            coalesce(extract(epoch FROM now() - p.asked_at), 0)::real AS seconds_old, w.cast_changes,
            coalesce((SELECT pace FROM stretch ORDER BY run DESC, from_tick DESC LIMIT 1), 0) AS pace
       FROM world w, request r LEFT JOIN villager v ON v.name = r.villager LEFT JOIN pending p ON p.request = r.id
      WHERE r.id = $1`,
    [id],
  );
  return loaded;
}

export interface Adoption {
  request: number;
  tick: number;
}

export async function appendAdoptions(sql: Sql, adoptions: readonly Adoption[]): Promise<void> {
  if (adoptions.length === 0) return;
  await sql("INSERT INTO adoption SELECT * FROM json_to_recordset($1) AS (request bigint, tick bigint)", [
    JSON.stringify(adoptions),
  ]);
}
