import { randomBytes } from "node:crypto";
import { Fault } from "../../base/errors.js";
import { total } from "../../measure/round.js";
import type { SchedulerState } from "../../schedule/scheduler.js";
import { upgradeScheduler } from "../legacy.js";
import type { Sql } from "../sql.js";
import { type StatePart, splitState } from "../state-parts.js";
import { noWorld, type Store } from "../store.js";
import { PLAYING } from "./history.js";

/** The game's state and the planner's at one boundary. */
export interface SavedState {
  tick: number;
  /** The exact text that `state_sha256` is the hash of. */
  state: string;
  state_sha256: string;
  scheduler: SchedulerState;
}

/** The column for `scheduler` is `asking`. */
export interface WorldRow extends SavedState {
  /** Tells this world's queue from another's on the same Redis. */
  key: string;
  founding: unknown;
  run: number;
  saves: number;
  /** The one being played. */
  history: number;
}

/** What one save writes over the last. */
export type SavedInHistory = SavedState & { history: number };

export type WorldSave = Omit<WorldRow, "key" | "founding" | "history"> & { castChanged: boolean };

export interface Checkpoint {
  tick: number;
  state_sha256: string;
}

export async function findWorld(sql: Sql): Promise<WorldRow | undefined> {
  const [world] = await sql<WorldRow>(
    `SELECT key, founding, run, saves, ${PLAYING} AS history, tick, state_sha256, asking AS scheduler,
            concat(state, (SELECT string_agg(text, '' ORDER BY place)
                             FROM unnest(state_parts) WITH ORDINALITY AS listed (key, place) JOIN state_part USING (key))) AS state
       FROM world`,
  );
  return world?.scheduler ? { ...world, scheduler: upgradeScheduler(world.scheduler) } : world;
}

export async function readWorld({ sql, where }: Store): Promise<WorldRow> {
  const world = await findWorld(sql);
  if (!world) throw noWorld(where);
  return world;
}

/** Creates the world if there is none, and makes this run its owner. An earlier run's saves fail from here on. */
export async function claimWorld(
  sql: Sql,
  { founding, queue }: { founding: unknown; queue: Store["queue"] },
  run: number,
  saves: number,
): Promise<string> {
  const [claimed] = await sql<{ key: string }>(
    `INSERT INTO world (key, founding, queue, run) VALUES ($1, $2, $3, $4)
     ON CONFLICT (one) DO UPDATE SET queue = $3, run = $4 WHERE world.saves = $5 RETURNING key`,
    [randomBytes(4).toString("hex"), JSON.stringify(founding), queue, run, saves],
  );
  if (!claimed) throw new Fault("another run is writing to this world. Stop it first.");
  return claimed.key;
}

/** Throws if the run keeps its queue elsewhere. A worker on the wrong queue would wait for ever. */
export async function mustShareQueue({ sql, queue }: Store): Promise<void> {
  const [other] = await sql<Pick<Store, "queue">>("SELECT queue FROM world WHERE queue <> $1", [queue]);
  if (!other) return;
  const fix = other.queue === "Redis" ? "Set REDIS_URL as the run has it" : "Unset REDIS_URL";
  throw new Fault(`this world keeps its queue on ${other.queue}. ${fix}.`);
}

/**
 * Call it in a transaction. It returns how many characters of a large state had changed, or undefined if this same save
 * has been written already, as when the reply to its commit was lost.
 */
export async function writeWorld(sql: Sql, save: WorldSave): Promise<number | undefined> {
  const { head, parts } = splitState(save.state);
  const [written] = await sql<{ had_parts: boolean }>(
    `UPDATE world SET saves = $2, tick = $3, state = $4, state_sha256 = $5, asking = $6, cast_changes = cast_changes + $7,
                      state_parts = $8
      WHERE run = $1 AND saves = $2::bigint - 1 RETURNING (SELECT state_parts <> '{}' FROM world) AS had_parts`,
    [
      save.run,
      save.saves,
      save.tick,
      head,
      save.state_sha256,
      JSON.stringify(save.scheduler),
      Number(save.castChanged),
      parts.map(({ key }) => key),
    ],
  );
  if (written) return written.had_parts || parts.length > 0 ? replaceParts(sql, parts) : 0;
  const world = await findWorld(sql);
  if (world?.run === save.run && world.saves === save.saves) return undefined;
  throw new Fault(
    "the stored world is no longer the one that this run saved: another run or a restore has changed it. Run again to resume from it.",
  );
}

async function replaceParts(sql: Sql, parts: readonly StatePart[]): Promise<number> {
  const texts = new Map(parts.map(({ key, text }) => [key, text]));
  const missing = await sql<{ key: string }>(
    `WITH unused AS (DELETE FROM state_part WHERE key NOT IN (SELECT unnest($1::text[])))
     SELECT unnest($1::text[]) AS key EXCEPT SELECT key FROM state_part`,
    [[...texts.keys()]],
  );
  const added = missing.map(({ key }) => texts.get(key) as string);
  await sql("INSERT INTO state_part SELECT * FROM unnest($1::text[], $2::text[])", [
    missing.map(({ key }) => key),
    added,
  ]);
  return total(added.map(({ length }) => length));
}

export async function addCheckpoint(sql: Sql, { tick, state_sha256 }: Checkpoint): Promise<void> {
  await sql(`INSERT INTO checkpoint VALUES ($1, $2, ${PLAYING}) ON CONFLICT DO NOTHING`, [tick, state_sha256]);
}

/** Those in a history's past, before this tick. */
export function checkpointsUpTo(sql: Sql, history: number, tick: number): Promise<Checkpoint[]> {
  return sql(
    `SELECT tick, state_sha256 FROM lineage($1) JOIN checkpoint USING (history)
      WHERE tick <= to_tick AND tick < $2 ORDER BY tick`,
    [history, tick],
  );
}

export async function diskBytes(sql: Sql): Promise<number> {
  const [size] = await sql<{ bytes: number }>(
    `SELECT coalesce(sum(pg_total_relation_size(oid)), 0)::bigint AS bytes FROM pg_class
      WHERE relkind = 'r' AND relnamespace::regnamespace::text IN ('public', 'bullmq')`,
  );
  return size?.bytes ?? 0;
}
