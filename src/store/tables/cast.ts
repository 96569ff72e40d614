import type { Character } from "../../game/view.js";
import type { Sql } from "../sql.js";

/** Everybody who has ever been in the world. */
export function readCast(sql: Sql): Promise<Character[]> {
  return sql("SELECT id, name, persona FROM villager ORDER BY id");
}

export async function saveCast(sql: Sql, cast: readonly Character[]): Promise<void> {
  await sql(
    `INSERT INTO villager SELECT * FROM json_to_recordset($1) AS (name text, id bigint, persona text)
     ON CONFLICT (name) DO UPDATE SET persona = excluded.persona WHERE villager.persona <> excluded.persona`,
    [JSON.stringify(cast)],
  );
}
