import type { Character } from "../../game/view.js";
import type { Sql } from "../sql.js";

/** A character, with the tick at which it first appeared. */
export type Member = Character & { joined: number };

/** Everybody who has ever been in the world. */
export function readCast(sql: Sql): Promise<Character[]> {
  return sql("SELECT id, name, persona FROM villager ORDER BY id");
}

export function readMembers(sql: Sql): Promise<Member[]> {
  return sql("SELECT id, name, persona, joined FROM villager ORDER BY id");
}

/** Adds those who are new, and updates the personas of the rest. Each may be in the list only once. */
export async function saveCast(sql: Sql, cast: readonly (Character & Partial<Member>)[]): Promise<void> {
  await sql(
    `INSERT INTO villager SELECT name, id, persona, coalesce(joined, 0)
       FROM json_to_recordset($1) AS (name text, id bigint, persona text, joined bigint)
     ON CONFLICT (name) DO UPDATE SET persona = excluded.persona, joined = least(villager.joined, excluded.joined)
      WHERE villager.persona <> excluded.persona OR villager.joined > excluded.joined`,
    [JSON.stringify(cast)],
  );
}
