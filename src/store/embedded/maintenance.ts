import type { Sql } from "../sql.js";

const EVERY_MS = 30_000;
/** The tables whose rows are rewritten. A bare VACUUM would hold the one session for a second or more. */
const CHURNING =
  "bullmq.job, bullmq.event, bullmq.meta, world, state_part, slot, pending, tally, assessment, worker, embedded";
/** These are rewritten too, but grow too large to analyze each time. */
const SUMS = "stretch, call_sum, verdict_count, wait_count";

/** PGlite never vacuums or analyzes by itself. Returns the function that stops this. */
export function startMaintenance(sql: Sql): () => void {
  const timer = setInterval(async () => {
    try {
      await sql(`VACUUM (ANALYZE) ${CHURNING}`);
      await sql(`VACUUM ${SUMS}`);
      await analyzeGrown(sql);
    } catch {
      // A store that has failed says so through the next save.
    }
  }, EVERY_MS);
  return () => clearInterval(timer);
}

/** Postgres's query planner needs statistics on the other tables too, but only each time that one has doubled. */
export async function analyzeGrown(sql: Sql): Promise<void> {
  const grown = await sql<{ name: string }>(
    `SELECT oid::regclass::text AS name FROM pg_class
      WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND pg_relation_size(oid) / 8192 > 100 + 2 * relpages`,
  );
  for (const { name } of grown) await sql(`ANALYZE ${name}`);
}
