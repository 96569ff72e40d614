import { expect } from "vitest";
import { villageToReplay } from "../../src/cli/village.js";
import { STRETCH_TICKS } from "../../src/measure/tally.js";
import { type Recording, recordingOf } from "../../src/recording/recording.js";
import { replayToEnd } from "../../src/recording/replay.js";
import type { Store } from "../../src/store/store.js";
import { PASSWORD } from "./servers.js";

const unlike = (a: string, b: string): string => `((${a}) EXCEPT (${b})) UNION ALL ((${b}) EXCEPT (${a}))`;

/** Each of these finds rows only in a store that has lost or doubled something. */
const FLAWS = {
  "an answered request with no row":
    "SELECT request FROM call WHERE answer IS NOT NULL EXCEPT SELECT request FROM answer",
  "a row of no request":
    "SELECT id FROM proposal EXCEPT (SELECT proposal FROM answer UNION SELECT proposal FROM step_refusal)",
  "a villager who waits for a request that is gone": `SELECT (turn.value -> 'open' ->> 'request')::bigint
     FROM world, json_each(asking -> 'characters') turn WHERE turn.value -> 'open' IS NOT NULL EXCEPT SELECT request FROM pending`,
  "memories that the world did not count": `SELECT FROM world
     WHERE (state::json -> 'stage' ->> 'memories')::bigint <> (SELECT count(*) FROM memory)`,
  "sums of calls that are not the calls'": unlike(
    "SELECT run, from_tick, worker, kind, nullif(failure, ''), calls, round(busy_ms) FROM call_sum",
    `SELECT run, tick - 1 - (tick - 1) % ${STRETCH_TICKS}, worker, kind, failure, count(*), round(sum(busy_ms::float8))
       FROM call JOIN request r ON r.id = request GROUP BY 1, 2, 3, 4, 5`,
  ),
  "counts of verdicts that are not the ledger's": unlike(
    "SELECT villager, kind, nullif(failed, ''), sum(rows) FROM verdict_count GROUP BY 1, 2, 3",
    "SELECT villager, kind, failed, count(*) FROM proposal GROUP BY 1, 2, 3",
  ),
  "counts of waits that are not the adoptions'": unlike(
    "SELECT run, wait, villager, ticks, plans FROM wait_count",
    `SELECT run, wait, villager, ticks, count(*)
       FROM (SELECT run, villager, a.tick - r.tick AS age, a.tick - lag(a.tick) OVER (PARTITION BY run, villager ORDER BY a.tick) AS gap
               FROM adoption a JOIN request r ON r.id = a.request WHERE kind = 'plan') adopted,
            LATERAL (VALUES ('age', age), ('gap', gap)) AS waited (wait, ticks)
      WHERE ticks IS NOT NULL GROUP BY 1, 2, 3, 4`,
  ),
  "ticks that were not counted once": unlike(
    "SELECT tick FROM world",
    "SELECT coalesce(sum(to_tick - from_tick), 0) FROM stretch",
  ),
  "a password": ["call", "worker", "run", "world", "proposal"]
    .map((table) => `SELECT FROM ${table} t WHERE t::text LIKE '%${PASSWORD}%'`)
    .join(" UNION ALL "),
};

/** Gives the tick that the replay reached. It throws where a state hash differs. */
export async function replayed(recording: Recording): Promise<number> {
  return (await replayToEnd(recording, villageToReplay(recording))).tick;
}

/** A stopped village has lost nothing, doubled nothing, holds every row that it printed, and replays. */
export async function expectSound(store: Store, printed: readonly object[] = []): Promise<void> {
  for (const [flaw, query] of Object.entries(FLAWS)) expect(await store.sql(query), flaw).toEqual([]);
  const rows = new Set((await store.sql("SELECT id, tick, villager FROM proposal")).map((row) => JSON.stringify(row)));
  expect(printed.filter((row) => !rows.has(JSON.stringify(row)))).toEqual([]);
  expect([{ tick: await replayed(await recordingOf(store)) }]).toEqual(await store.sql("SELECT tick FROM world"));
}
