import type { OutsideAct } from "../../game/outside.js";
import { upgradeScheduler } from "../legacy.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";
import type { SavedState } from "./world.js";

/** A named save, which stays until it is saved over or deleted. */
export interface Slot {
  name: string;
  tick: number;
  /** The history in which it was saved. */
  history: number;
  /** In ISO 8601. */
  saved_at: string;
  /** The size of its state as JSON, the game's and the planner's together. */
  bytes: number;
}

export interface SlotState extends SavedState {
  /** Those that were waiting for the next boundary. */
  acts: OutsideAct[];
}

export interface StoredSlot extends SlotState, Pick<Slot, "name" | "history"> {
  /** The ledger's newest row as it was saved. */
  last_row: number;
}

const SLOT = `name, tick, history, octet_length(state) AS bytes,
  to_char(saved_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS saved_at`;

/** Keeps a state of the history being played. Returns undefined, and writes nothing, if there are `most` other slots. */
export async function writeSlot(sql: Sql, name: string, saved: SlotState, most: number): Promise<Slot | undefined> {
  const [slot] = await sql<Slot>(
    `INSERT INTO slot (name, history, tick, state, state_sha256, scheduler, acts, last_row)
     SELECT $1, ${PLAYING}, $2, $3, $4, $5, $6, (SELECT coalesce(max(id), 0) FROM proposal)
      WHERE (SELECT count(*) FROM slot WHERE name <> $1) < $7
         ON CONFLICT (name) DO UPDATE
        SET (saved_at, history, tick, state, state_sha256, scheduler, acts, last_row) = (excluded.saved_at, excluded.history,
            excluded.tick, excluded.state, excluded.state_sha256, excluded.scheduler, excluded.acts, excluded.last_row)
     RETURNING ${SLOT}`,
    [
      name,
      saved.tick,
      saved.state,
      saved.state_sha256,
      JSON.stringify(saved.scheduler),
      JSON.stringify(saved.acts),
      most,
    ],
  );
  return slot;
}

export async function readSlot(sql: Sql, name: string): Promise<StoredSlot | undefined> {
  const [slot] = await sql<StoredSlot>(
    "SELECT name, history, tick, state, state_sha256, scheduler, acts, last_row FROM slot WHERE name = $1",
    [name],
  );
  return slot && { ...slot, scheduler: upgradeScheduler(slot.scheduler) };
}

/** Newest first. */
export function listSlots(sql: Sql): Promise<Slot[]> {
  return sql(`SELECT ${SLOT} FROM slot ORDER BY slot.saved_at DESC, name`);
}

/** Returns whether there was one. */
export async function deleteSlot(sql: Sql, name: string): Promise<boolean> {
  return (await sql("DELETE FROM slot WHERE name = $1 RETURNING 1", [name])).length > 0;
}
