import type { Sql } from "./sql.js";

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
