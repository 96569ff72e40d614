import { Readable } from "node:stream";
import type { Character } from "../game/view.js";
import { kindOf } from "../law/request.js";
import type { Founding } from "../run/founding.js";
import type { TimedResult } from "../run/live-stats.js";
import type { ScheduleSettings } from "../schedule/settings.js";
import { type Exchange, exchangesIn } from "../store/queries/history.js";
import type { RunSettings } from "../store/settings.js";
import type { Store } from "../store/store.js";
import { readCast } from "../store/tables/cast.js";
import { allRuns, type Run } from "../store/tables/run.js";
import { readPeriods } from "../store/tables/tally.js";
import { type Checkpoint, checkpointsUpTo, readWorld } from "../store/tables/world.js";

const TICKS_AT_ONCE = 2000;

export interface Header {
  founding: Founding;
  cast: Character[];
  runs: (Omit<Run, "started_at" | "disk_bytes"> & { pace: number | null })[];
  /** In order. The last is where the world ends. */
  checkpoints: Checkpoint[];
}

/** All that was asked and answered in a world. It comes from a store or from a file. */
export interface Recording {
  header: Header;
  /** In the order of adoption. One that was never adopted comes at the tick at which it was asked. */
  exchanges(): AsyncIterable<Exchange>;
}

export function lastTickOf({ checkpoints }: Header): number {
  return checkpoints.at(-1)?.tick ?? 0;
}

/** The world up to its last save, even while it runs on. */
export async function recordingOf(store: Store, { withCalls = false } = {}): Promise<Recording> {
  const { sql } = store;
  const { founding, tick, state_sha256 } = await readWorld(store);
  const wholeRuns = await readPeriods(sql, tick + 1);
  const runs = (await allRuns(sql)).map(({ started_at: _when, disk_bytes: _size, ...run }) => ({
    ...run,
    pace: wholeRuns.find((period) => period.run === run.id)?.pace ?? null,
  }));
  const checkpoints = [...(await checkpointsUpTo(sql, tick)), { tick, state_sha256 }];
  return {
    header: { founding: founding as Founding, cast: await readCast(sql), runs, checkpoints },
    async *exchanges() {
      const starts = Array.from({ length: Math.ceil(tick / TICKS_AT_ONCE) }, (_, at) => at * TICKS_AT_ONCE);
      const read = (from: number): Promise<Exchange[]> =>
        exchangesIn(sql, from, Math.min(tick, from + TICKS_AT_ONCE), tick, withCalls);
      // Two at once, so that the store finds the next batch while this one is used.
      for await (const batch of Readable.from(starts).map(read, { concurrency: 2 })) yield* batch;
    },
  };
}

/** The settings of a run. What it did not store is the founding's, or is never used by a replay, which asks nobody. */
export function settingsOf({ founding }: Header, { settings }: Header["runs"][number]): RunSettings & ScheduleSettings {
  const talk = { share: 0, speech: false, turns: 0, reflection: false, threshold: Infinity };
  return { ...founding.script, waveTicks: Infinity, ...settings, talk };
}

/** An exchange, as the boundary of the recorded run received it. */
export function resultOf(exchange: Exchange): TimedResult {
  const kind = kindOf(exchange);
  const calls = exchange.calls.map(({ prompt: _unused, recall: _too, message = null, ...times }) => ({
    ...times,
    kind,
    message,
  }));
  const ending = !exchange.row && calls.at(-1)?.failure ? "failed" : "done";
  return { ...exchange, ending, adoptable: exchange.adopted !== null, calls };
}
