import type { History } from "../../measure/history.js";
import type { Sql } from "../sql.js";

/** SQL for the id of the history being played. */
export const PLAYING = "(SELECT id FROM playing)";
/** SQL for the last request of any history that has been left. None up to it is sent, retried or adopted. */
export const LAST_ABANDONED = "(SELECT after_request FROM playing)";

export interface StoredHistory extends History {
  /** The tick at which it was left. Null for the one being played. */
  left_at: number | null;
  /** How much more a memory's stored id is than the number that the boundary gave it. */
  memory_shift: number;
}

/** The ticks and ids that one history adds to a lineage. Each range leaves out its lower end. */
export interface HistorySpan extends StoredHistory {
  to_tick: number;
  after_memory: number;
  last_memory: number;
  after_request: number;
  last_request: number;
}

/** What a new history needs to know of the slot that it begins from. */
interface BranchPoint {
  name: string;
  history: number;
  tick: number;
  scheduler: { requests: number };
  last_row: number;
}

const COLUMNS = "h.id, h.parent, h.slot, h.from_tick, h.left_at, h.memory_shift";

export async function readHistory(sql: Sql, id: number): Promise<StoredHistory> {
  const [history] = await sql<StoredHistory>(`SELECT ${COLUMNS} FROM history h WHERE id = $1`, [id]);
  return history as StoredHistory;
}

export async function playingHistory(sql: Sql): Promise<number> {
  const [playing] = await sql<Pick<History, "id">>("SELECT id FROM playing", []);
  return (playing as History).id;
}

/** All that has happened in a history: what it took over from each ancestor, oldest first, and then its own. */
export function readLineage(sql: Sql, history: number): Promise<HistorySpan[]> {
  return sql(
    `SELECT ${COLUMNS}, l.to_tick, l.after_memory, l.last_memory, l.after_request, l.last_request
       FROM lineage($1) l JOIN history h ON h.id = l.history ORDER BY h.id`,
    [history],
  );
}

/**
 * Leaves the history being played, with the acts that wait for it, and begins the next from a slot or from nothing.
 * `memories` is how many the boundary has numbered in the state that it begins with. Call it in a transaction.
 */
export async function addHistory(sql: Sql, slot: BranchPoint | undefined, memories: number): Promise<void> {
  await sql(`UPDATE history SET left_at = (SELECT tick FROM world) WHERE id = ${PLAYING}`);
  await sql("DELETE FROM waiting_act");
  await sql(
    `INSERT INTO history (id, parent, slot, from_tick, parent_memory, parent_request, parent_row,
                          after_memory, after_request, after_row, memory_shift)
     SELECT ${PLAYING} + 1, $1, $2, $3, $4 + (SELECT memory_shift FROM history WHERE id = $1), $5, $6,
            newest.memory, (SELECT coalesce(max(id), 0) FROM request), (SELECT coalesce(max(id), 0) FROM proposal),
            newest.memory - $4
       FROM (SELECT coalesce(max(id), 0) AS memory FROM memory) newest`,
    [slot?.history, slot?.name, slot?.tick ?? 0, memories, slot?.scheduler.requests, slot?.last_row],
  );
}

/** The part of a stored history that users see. */
export function publicHistory({ id, parent, slot, from_tick }: History): History {
  return { id, parent, slot, from_tick };
}
