import type { BodyId } from "../../game/verbs.js";
import type { NewMemory } from "../../game/world.js";
import type { Memory } from "../../mind/recall.js";
import type { Sql } from "../sql.js";

/** Appends to the history being played. Each `id` is the number that the boundary gave. */
export async function appendMemories(
  sql: Sql,
  memories: readonly (NewMemory & { id: number; tick: number })[],
): Promise<void> {
  if (memories.length === 0) return;
  await sql(
    `INSERT INTO memory
     SELECT m.id + (SELECT memory_shift FROM playing), (SELECT name FROM villager WHERE id = m.character),
            m.tick, m.kind, m.text, m.weight, coalesce(m.about, '{}'), m."saidBy", m."drawnFrom"
       FROM json_to_recordset($1) AS m (id bigint, character bigint, tick bigint, kind text, text text, weight int,
                                        about bigint[], "saidBy" bigint, "drawnFrom" bigint[])`,
    [JSON.stringify(memories)],
  );
}

/** Those in a history's past. One writer appends memories, in order, so an id is a safe cursor here. */
export function memoriesAfter(
  sql: Sql,
  history: number,
  character: BodyId,
  id: number,
  limit: number,
): Promise<Memory[]> {
  return sql(
    `SELECT found.* FROM lineage($4), LATERAL (
       SELECT id, tick, kind, text, weight, about FROM memory
        WHERE villager = (SELECT name FROM villager WHERE id = $1) AND id > greatest($2, after_memory) AND id <= last_memory
        ORDER BY id LIMIT $3) found
      WHERE last_memory > $2 ORDER BY id LIMIT $3`,
    [character, id, limit, history],
  );
}

export async function newestMemory(sql: Sql): Promise<number> {
  const [newest] = await sql<{ id: number | null }>("SELECT max(id) AS id FROM memory");
  return newest?.id ?? 0;
}
