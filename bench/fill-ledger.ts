import { closingAfter } from "../src/base/closer.js";
import { villageGame } from "../src/cli/village.js";
import { openPlanner } from "../src/index.js";
import { STRETCH_TICKS } from "../src/measure/tally.js";
import { analyzeGrown } from "../src/store/embedded/maintenance.js";
import { openStore } from "../src/store/store.js";
import { COLUMNS } from "../src/store/tables/proposal.js";
import { startStandIn } from "../test/support/stand-in.js";
import { sociable } from "../test/support/villager-script.js";

const BATCH = 50_000;
/** Clear of every id and tick of the short run that is copied. */
const BASE = 100_000;
const TICKS_A_ROW = 10;

/** A village that has run for a few seconds on a scripted model, and is then made to look this many rows old. */
export async function foundOldWorld(data: string, rows: number): Promise<void> {
  await closingAfter(async (closer) => {
    const env = { OLLAMA_HOST: closer.adopt(await startStandIn({ answer: sociable })).url };
    const options = { data, env, pace: 100, log: { info: (): void => {}, warn: console.warn } };
    const planner = closer.adopt(await openPlanner(villageGame(undefined, {}), options));
    await planner.clock.run(planner.world.tick, { ticks: 600 });
  });
  await fillLedger(data, rows);
}

/**
 * Ages a short run into a long one by dealing copies of its answers to everybody in turn, each with its request, call, adoption and a memory.
 * The world resumes and reports as an old one does, but no longer replays.
 */
export function fillLedger(data: string, rows: number): Promise<void> {
  return closingAfter(async (closer) => {
    const { sql } = closer.adopt(await openStore({ data }, "visit"));
    // As a replica it checks no foreign keys, which would take most of the time. The sums are still kept.
    await sql(`
      SET session_replication_role = replica;
      ALTER TABLE stored_call ENABLE ALWAYS TRIGGER summed;
      ALTER TABLE proposal ENABLE ALWAYS TRIGGER counted;
      ALTER TABLE adoption ENABLE ALWAYS TRIGGER counted;
      CREATE TEMP TABLE sample AS SELECT row_number() OVER () - 1 AS n, a.* FROM answer a;
      CREATE TEMP TABLE remembered AS SELECT row_number() OVER () - 1 AS n, m.* FROM memory m`);
    const row = COLUMNS.map((name) => (["id", "villager", "tick"].includes(name) ? `c.${name}` : `p.${name}`));
    for (let from = 1; from <= rows; from += BATCH) {
      await sql(`
        CREATE TEMP TABLE copy AS SELECT ${BASE} + g AS id, ${BASE} + g * ${TICKS_A_ROW} AS tick, s.request, s.proposal, s.call,
               (SELECT name FROM villager WHERE id = 1 + g % (SELECT count(*) FROM villager)) AS villager
          FROM generate_series(${from}, ${Math.min(rows, from + BATCH - 1)}) g
          JOIN sample s ON s.n = g % (SELECT count(*) FROM sample) ORDER BY g;
        INSERT INTO request (id, run, kind, tick, villager, topic, view)
          SELECT c.id, run, kind, c.tick, c.villager, topic, view FROM copy c JOIN request r ON r.id = c.request ORDER BY 1;
        INSERT INTO stored_call OVERRIDING SYSTEM VALUE
          SELECT c.id, c.id, worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, prompt_rest, recall, answer,
                 thinking, stop, failure, message, NULL, prompt_start
            FROM copy c JOIN stored_call k ON k.id = c.call ORDER BY 1;
        INSERT INTO proposal OVERRIDING SYSTEM VALUE SELECT ${row} FROM copy c JOIN proposal p ON p.id = c.proposal ORDER BY 1;
        INSERT INTO answer SELECT c.id, c.id, c.id, parsed FROM copy c JOIN answer a ON a.request = c.request;
        INSERT INTO adoption SELECT id, tick + 1 + id % 7 FROM copy;
        INSERT INTO memory SELECT c.id, c.villager, c.tick, kind, text, weight, about, said_by, drawn_from
          FROM copy c JOIN remembered m ON m.n = c.id % (SELECT count(*) FROM remembered) ORDER BY 1;
        DROP TABLE copy`);
      await sql("CHECKPOINT");
    }
    const [last, tick] = [BASE + rows, BASE + (rows + 1) * TICKS_A_ROW];
    await sql(`
      SELECT setval(pg_get_serial_sequence(name, 'id'), ${last}) FROM unnest(ARRAY['stored_call', 'proposal']) name;
      INSERT INTO stretch SELECT run, at, at + ${STRETCH_TICKS}, pace, seconds, lived, on_plan, active
        FROM stretch, generate_series(${BASE}, ${tick - STRETCH_TICKS}, ${STRETCH_TICKS}) at WHERE from_tick = 0;
      UPDATE embedded SET memory = ${last};
      UPDATE world SET tick = ${tick}, asking = jsonb_set(asking::jsonb, '{requests}', '${last}')::json,
        state = jsonb_set(jsonb_set(state::jsonb, '{stage,tick}', '${tick}'), '{stage,memories}', '${last}')::text`);
    await analyzeGrown(sql);
  });
}
