import type { OutsideAct, RecordedAct } from "../../game/outside.js";
import type { BodyId } from "../../game/verbs.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";
import { NOTIFY_CHANNEL } from "./pending.js";

/** An act on its way to a boundary. It has an id if it waits in the store. */
export interface WaitingAct {
  id?: number;
  act: OutsideAct;
}

/** Leaves an act for the world's next boundary, whether or not it is running now. */
export async function submitAct(sql: Sql, act: OutsideAct): Promise<void> {
  await sql(`WITH added AS (INSERT INTO waiting_act (act) VALUES ($1)) SELECT pg_notify('${NOTIFY_CHANNEL}', 'acts')`, [
    JSON.stringify(act),
  ]);
}

export function readWaitingActs(sql: Sql): Promise<WaitingAct[]> {
  return sql("SELECT id, act FROM waiting_act ORDER BY id", []);
}

/** Appends to the history being played, and they wait no longer. */
export async function appendActs(sql: Sql, acts: readonly (WaitingAct & RecordedAct)[]): Promise<void> {
  if (acts.length === 0) return;
  await sql(
    `WITH taken AS (DELETE FROM waiting_act WHERE id = ANY ($1::bigint[]))
     INSERT INTO outside_act (history, tick, act) SELECT ${PLAYING}, * FROM unnest($2::bigint[], $3::json[])`,
    [acts.flatMap(({ id }) => id ?? []), acts.map(({ tick }) => tick), acts.map(({ act }) => JSON.stringify(act))],
  );
}

/** Those in a history's past, up to this tick, oldest first. */
export function actsUpTo(sql: Sql, history: number, tick: number): Promise<RecordedAct[]> {
  return sql(
    "SELECT tick, act FROM lineage($1) JOIN outside_act USING (history) WHERE tick <= least(to_tick, $2) ORDER BY id",
    [history, tick],
  );
}

/** The memories that were planted in a character by this tick, newest first. One that still waits has no tick. */
export function plantedIn(
  sql: Sql,
  character: BodyId,
  tick: number,
  limit: number,
): Promise<{ tick: number | null; text: string; weight: number }[]> {
  return sql(
    `SELECT tick, act #>> '{memory,text}' AS text, act #> '{memory,weight}' AS weight FROM (
       SELECT id, tick, act FROM lineage(${PLAYING}) JOIN outside_act USING (history) WHERE tick <= least(to_tick, $2)
       UNION ALL SELECT id, NULL, act FROM waiting_act) acts
      WHERE (act #>> '{memory,character}')::bigint = $1 ORDER BY tick DESC, id DESC LIMIT $3`,
    [character, tick, limit],
  );
}
