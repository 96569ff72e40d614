import type { Dealing } from "../../schedule/dealings.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";

/** Appends to the history being played. Their answers' adoptions must be stored first. */
export async function appendDealings(sql: Sql, dealings: readonly Dealing[]): Promise<void> {
  if (dealings.length === 0) return;
  await sql(
    `INSERT INTO dealing SELECT ${PLAYING}, * FROM json_to_recordset($1)
         AS (tick bigint, request bigint, step int, verb text, doer bigint, other bigint)`,
    [JSON.stringify(dealings)],
  );
}
