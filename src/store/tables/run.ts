import type { SchedulerState } from "../../schedule/scheduler.js";
import { upgradeSettings } from "../legacy.js";
import type { RunSettings } from "../settings.js";
import type { Sql } from "../sql.js";
import { PLAYING } from "./history.js";

/** One start of a world or of a history, with the settings that its requests are answered under. */
export interface Run {
  id: number;
  history: number;
  started_at: Date;
  from_tick: number;
  release: string;
  /** The version of the game's rules. */
  rules: number;
  profile: string;
  /** The column is `thinking`. */
  settings: RunSettings;
  /** What the user asked for, if anything. A worker replaces it with the model that it has ready. */
  model: string | null;
  embed_model: string | null;
  embed_digest: string | null;
  /** The store's size as the run began. */
  disk_bytes: number;
  /** The scheduler's state as a run in lockstep began. No other run has it. */
  scheduler?: SchedulerState | null;
}

export type NewRun = Omit<Run, "id" | "history" | "started_at" | "embed_digest">;

export async function addRun(sql: Sql, run: NewRun): Promise<number> {
  const [added] = await sql<Pick<Run, "id">>(
    `INSERT INTO run (from_tick, release, rules, profile, thinking, model, embed_model, disk_bytes, scheduler, history)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, ${PLAYING}) RETURNING id`,
    [
      run.from_tick,
      run.release,
      run.rules,
      run.profile,
      JSON.stringify(run.settings),
      run.model,
      run.embed_model,
      run.disk_bytes,
      run.scheduler && JSON.stringify(run.scheduler),
    ],
  );
  return (added as Run).id;
}

export async function readRun(sql: Sql, id: number): Promise<Run> {
  const [run] = await selectRuns(sql, "WHERE id = $1", [id]);
  return run as Run;
}

export async function newestRun(sql: Sql): Promise<Run> {
  const [run] = await selectRuns(sql, "ORDER BY id DESC LIMIT 1", []);
  return run as Run;
}

export function allRuns(sql: Sql): Promise<Run[]> {
  return selectRuns(sql, "ORDER BY id", []);
}

async function selectRuns(sql: Sql, clause: string, values: unknown[]): Promise<Run[]> {
  const rows = await sql<Omit<Run, "settings"> & { thinking: RunSettings }>(`SELECT * FROM run ${clause}`, values);
  return rows.map(({ thinking, ...run }) => ({ ...run, settings: upgradeSettings(thinking) }));
}

export type RunModels = Pick<Run, "release" | "model" | "embed_model" | "embed_digest">;

/**
 * The release and models that a joining worker must match. If this run has no models yet, they are those of the last
 * run that had.
 */
export async function currentModels(sql: Sql): Promise<RunModels | undefined> {
  const [models] = await sql<RunModels>(
    `SELECT newest.release, coalesce(newest.model, pinned.model) AS model,
            coalesce(newest.embed_model, pinned.embed_model) AS embed_model,
            CASE WHEN coalesce(newest.embed_model = pinned.embed_model, true) THEN pinned.embed_digest END AS embed_digest
       FROM run newest
       LEFT JOIN (SELECT * FROM run WHERE embed_digest IS NOT NULL ORDER BY id DESC LIMIT 1) pinned ON true
      WHERE newest.id = (SELECT run FROM world)`,
  );
  return models;
}

/**
 * Records the run's models. Without `overrule`, which only the run's own worker has, it keeps any that are recorded
 * already. A worker with no embedder leaves the recorded one.
 */
export async function pinModels(sql: Sql, models: Omit<RunModels, "release">, overrule: boolean): Promise<void> {
  await sql(
    `UPDATE run SET model = $1, embed_model = coalesce($2, embed_model), embed_digest = coalesce($3, embed_digest)
      WHERE id = (SELECT run FROM world) AND (embed_digest IS NULL OR $4)`,
    [models.model, models.embed_model, models.embed_digest, overrule],
  );
}
