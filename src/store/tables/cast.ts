import type { Character } from "../../game/view.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";

/** A character as it is stored. Its goal is stored with each request instead. */
export interface Member extends Character {
  /** What the column `villager` of other tables holds for it. It is unique, and never changes. */
  ledger_name: string;
}

/** A member as it was at some tick. */
export interface PastMember extends Member {
  /** The tick at which it joined, or last changed its name or persona. */
  since: number;
}

/** A tick that no world reaches. */
export const LATEST = Number.MAX_SAFE_INTEGER;

/** SQL for the spans `past` of the history `$2`, or else of the one being played. */
const PAST = `past AS MATERIALIZED (SELECT * FROM lineage(coalesce($2::int, ${PLAYING})))`;
/** SQL for the version `was` that the row `v` had at the tick `$1` of `past`, if it had joined. */
const VERSION = `LATERAL (
  SELECT * FROM villager_version version
   WHERE id = v.id AND since <= $1 AND since <= (SELECT to_tick FROM past WHERE history = version.history)
   ORDER BY history DESC, since DESC LIMIT 1) was`;

/** Those who had joined by a tick in a history's past, as they were then. Default: the history being played. */
export function readCastAt(sql: Sql, tick: number, history?: number): Promise<PastMember[]> {
  return sql(
    `WITH ${PAST} SELECT v.id, was.known_as AS name, was.persona, v.name AS ledger_name, was.since
       FROM villager v, ${VERSION} ORDER BY v.id`,
    [tick, history],
  );
}

/** Those who have ever joined in a history's past, as it last saw them. */
export async function readCast(sql: Sql, history?: number): Promise<Member[]> {
  return (await readCastAt(sql, LATEST, history)).map(({ since: _since, ...member }) => member);
}

/** The same, with those whom only other histories have met. The ledger has rows of them all. */
export function readEverybody(sql: Sql, history?: number): Promise<Member[]> {
  return sql(
    `WITH ${PAST}
     SELECT v.id, coalesce(was.known_as, v.known_as) AS name, coalesce(was.persona, v.persona) AS persona, v.name AS ledger_name
       FROM villager v LEFT JOIN ${VERSION} ON true ORDER BY v.id`,
    [LATEST, history],
  );
}

/**
 * Adds those who are new at this tick, and updates the names and personas of the rest. Each may be in the list only
 * once. Only one that is restored from a recording brings its own `ledger_name`.
 */
export async function saveCast(sql: Sql, cast: readonly (Character & Partial<Member>)[], tick = 0): Promise<void> {
  await sql(
    `WITH given AS (SELECT * FROM json_to_recordset($3) AS (id bigint, name text, persona text, ledger_name text)),
          ${PAST},
          versions AS (
            INSERT INTO villager_version
            SELECT v.id, ${PLAYING}, $1::bigint, v.name, v.persona FROM given v LEFT JOIN ${VERSION} ON true
             WHERE (was.known_as, was.persona) IS DISTINCT FROM (v.name, v.persona)
                ON CONFLICT (id, history, since) DO UPDATE SET known_as = excluded.known_as, persona = excluded.persona)
     INSERT INTO villager AS v (id, known_as, persona, name)
     SELECT id, name, persona, coalesce(ledger_name, CASE
              WHEN count(*) OVER (PARTITION BY name) > 1 OR name IN (SELECT unnest(ARRAY[name, known_as]) FROM villager)
              THEN name || ' #' || id ELSE name END)
       FROM given
         ON CONFLICT (id) DO UPDATE SET known_as = excluded.known_as, persona = excluded.persona
      WHERE (v.known_as, v.persona) <> (excluded.known_as, excluded.persona)`,
    [tick, null, JSON.stringify(cast)],
  );
}
