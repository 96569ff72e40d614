import type { LatestAssessment } from "../../measure/assessment.js";
import type { Sql } from "../sql.js";

export async function writeAssessment(sql: Sql, run: number, assessment: LatestAssessment): Promise<void> {
  await sql("INSERT INTO assessment VALUES ($1, $2) ON CONFLICT (run) DO UPDATE SET figures = $2", [
    run,
    JSON.stringify(assessment),
  ]);
}

export async function readAssessment(sql: Sql, run: number): Promise<LatestAssessment | undefined> {
  const [found] = await sql<{ figures: LatestAssessment }>("SELECT figures FROM assessment WHERE run = $1", [run]);
  return found?.figures;
}
