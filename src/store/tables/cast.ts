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
  /** The tick at which it first appeared. */
  joined: number;
  /** Its name or persona has changed since. */
  changed: boolean;
}

/** Everybody who has ever been in the world, as they were last seen. */
export function readCast(sql: Sql): Promise<Member[]> {
  return sql("SELECT id, known_as AS name, persona, name AS ledger_name FROM villager ORDER BY id");
}

/** The same people, as they were at a tick in a history's past. Default: that of the history being played. */
export function readCastAt(sql: Sql, tick: number, history?: number): Promise<PastMember[]> {
  return sql(
    `WITH owner AS MATERIALIZED (
       SELECT coalesce(min(history), $2::int) AS history FROM lineage(coalesce($2::int, ${PLAYING})) WHERE to_tick >= $1)
     SELECT v.id, coalesce(f.known_as, v.known_as) AS name, coalesce(f.persona, v.persona) AS persona,
            v.name AS ledger_name, v.joined, f.id IS NOT NULL AS changed
       FROM owner, villager v LEFT JOIN LATERAL (
            SELECT * FROM former_villager WHERE id = v.id AND (history, until) > (owner.history, $1)
             ORDER BY history, until LIMIT 1) f ON true
      ORDER BY v.id`,
    [tick, history],
  );
}

/**
 * Adds those who are new at this tick, and updates the names and personas of the rest. Each may be in the list only
 * once. Only one that is restored from a recording brings its own `ledger_name`.
 */
export async function saveCast(sql: Sql, cast: readonly (Character & Partial<Member>)[], tick = 0): Promise<void> {
  await sql(
    `WITH given AS (SELECT * FROM json_to_recordset($1) AS (id bigint, name text, persona text, ledger_name text)),
          former AS (
            INSERT INTO former_villager
            SELECT id, ${PLAYING}, $2::bigint, v.known_as, v.persona FROM villager v JOIN given USING (id)
             WHERE (v.known_as, v.persona) <> (given.name, given.persona) ON CONFLICT DO NOTHING)
     INSERT INTO villager AS v (id, known_as, persona, joined, name)
     SELECT id, name, persona, $2::bigint, coalesce(ledger_name, CASE
              WHEN count(*) OVER (PARTITION BY name) > 1 OR name IN (SELECT unnest(ARRAY[name, known_as]) FROM villager)
              THEN name || ' #' || id ELSE name END)
       FROM given
         ON CONFLICT (id) DO UPDATE
        SET known_as = excluded.known_as, persona = excluded.persona, joined = least(v.joined, excluded.joined)
      WHERE (v.known_as, v.persona) <> (excluded.known_as, excluded.persona) OR v.joined > excluded.joined`,
    [JSON.stringify(cast), tick],
  );
}
