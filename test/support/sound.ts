import { expect } from "vitest";
import { villageToReplay } from "../../src/cli/village.js";
import { type Recording, recordingOf } from "../../src/run/recording.js";
import { replay } from "../../src/run/replay.js";
import type { Store } from "../../src/store/store.js";
import { PASSWORD } from "./servers.js";

/** Each of these finds rows only in a store that has lost or doubled something. */
const FLAWS = {
  "an answered request with no row":
    "SELECT request FROM call WHERE answer IS NOT NULL EXCEPT SELECT request FROM answer",
  "a row of no request":
    "SELECT id FROM proposal EXCEPT (SELECT proposal FROM answer UNION SELECT proposal FROM step_refusal)",
  "a villager who waits for a request that is gone": `SELECT (turn.value -> 'open' ->> 'request')::bigint
     FROM world, json_each(asking -> 'turns') turn WHERE turn.value -> 'open' IS NOT NULL EXCEPT SELECT request FROM pending`,
  "memories that the world did not count": `SELECT FROM world
     WHERE (state::json -> 'stage' ->> 'memories')::bigint <> (SELECT count(*) FROM memory)`,
  "a password": ["call", "worker", "run", "world", "proposal"]
    .map((table) => `SELECT FROM ${table} t WHERE t::text LIKE '%${PASSWORD}%'`)
    .join(" UNION ALL "),
};

/** Gives the tick that the replay reached. It throws where a state hash differs. */
export async function replayed(recording: Recording): Promise<number> {
  let tick = 0;
  for await (const { stage } of replay(recording, villageToReplay(recording))) tick = stage.tick;
  return tick;
}

/** A stopped village has lost nothing, doubled nothing, holds every row that it printed, and replays. */
export async function expectSound(store: Store, printed: readonly object[] = []): Promise<void> {
  for (const [flaw, query] of Object.entries(FLAWS)) expect(await store.sql(query), flaw).toEqual([]);
  const rows = new Set((await store.sql("SELECT id, tick, villager FROM proposal")).map((row) => JSON.stringify(row)));
  expect(printed.filter((row) => !rows.has(JSON.stringify(row)))).toEqual([]);
  expect([{ tick: await replayed(await recordingOf(store)) }]).toEqual(await store.sql("SELECT tick FROM world"));
}
