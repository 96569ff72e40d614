import type { Sql } from "../sql.js";

const EVERY_MS = 30_000;
/** The tables whose rows are rewritten. A bare VACUUM would hold the one session for a second or more. */
const CHURNING = "bullmq.job, bullmq.event, bullmq.meta, world, pending, tally, worker, embedded";

/** PGlite never vacuums, analyzes or checkpoints by itself. Returns the function that stops this. */
export function keepUp(sql: Sql): () => void {
  const timer = setInterval(async () => {
    try {
      await sql(`VACUUM (ANALYZE) ${CHURNING}`);
      await sql("CHECKPOINT");
    } catch {
      // A store that has failed says so through the next save.
    }
  }, EVERY_MS);
  return () => clearInterval(timer);
}
