import { Readable } from "node:stream";
import type { RecordedAct } from "../game/outside.js";
import type { Character } from "../game/view.js";
import { kindOf } from "../law/request.js";
import { FIRST_HISTORY } from "../measure/history.js";
import type { Founding } from "../run/founding.js";
import type { TimedResult } from "../run/live-stats.js";
import type { ScheduleSettings } from "../schedule/settings.js";
import { type Exchange, exchangesIn } from "../store/queries/history.js";
import type { RunSettings } from "../store/settings.js";
import type { Store } from "../store/store.js";
import { actsUpTo } from "../store/tables/act.js";
import { type Member, readCast } from "../store/tables/cast.js";
import { type HistorySpan, publicHistory, readLineage, type StoredHistory } from "../store/tables/history.js";
import { allRuns, type Run } from "../store/tables/run.js";
import { readPeriods } from "../store/tables/tally.js";
import { type Checkpoint, checkpointsUpTo, readWorld } from "../store/tables/world.js";

const TICKS_AT_ONCE = 2000;

export type RecordedHistory = Omit<StoredHistory, "left_at">;

export interface Header {
  founding: Founding;
  /** Everybody, as they were last seen. A file from before names could change has no `ledger_name`. */
  cast: (Character & Partial<Member>)[];
  /** The history that was recorded, after each that it branches from. A file from before save slots has none. */
  histories?: RecordedHistory[];
  runs: (Omit<Run, "history" | "started_at" | "disk_bytes"> & { pace: number | null })[];
  /** What was done to the world from outside, in order. */
  acts?: RecordedAct[];
  /** In order. The last is where the world ends. */
  checkpoints: Checkpoint[];
}

/** All that was asked and answered in one history, from tick 0. It comes from a store or from a file. */
export interface Recording {
  header: Header;
  /** In the order of adoption. One that was never adopted comes at the tick at which it was asked. */
  exchanges(): AsyncIterable<Exchange>;
}

export function lastTickOf({ checkpoints }: Header): number {
  return checkpoints.at(-1)?.tick ?? 0;
}

/** The history that the tick after this one was played in. */
export function historyAfter({ histories = [] }: Header, tick: number): RecordedHistory {
  return histories.findLast(({ from_tick }) => from_tick <= tick) ?? { ...FIRST_HISTORY, memory_shift: 0 };
}

/** The history being played, up to its last save, even while it runs on. */
export async function recordingOf(store: Store, { withCalls = false } = {}): Promise<Recording> {
  const { sql } = store;
  const { founding, history, tick, state_sha256 } = await readWorld(store);
  const past = (await readLineage(sql, history)).map((span) => ({ ...span, to_tick: Math.min(span.to_tick, tick) }));
  const histories = past.map((span) => ({ ...publicHistory(span), memory_shift: span.memory_shift }));
  const isPast = (run: Run): boolean =>
    run.history === history || past.some(({ id, to_tick }) => id === run.history && run.from_tick < to_tick);
  const wholeRuns = await readPeriods(sql, tick + 1);
  const runs = (await allRuns(sql))
    .filter(isPast)
    .map(({ history: _in, started_at: _when, disk_bytes: _size, ...run }) => ({
      ...run,
      pace: wholeRuns.find((period) => period.run === run.id)?.pace ?? null,
    }));
  const checkpoints = [...(await checkpointsUpTo(sql, history, tick)), { tick, state_sha256 }];
  const acts = await actsUpTo(sql, history, tick);
  return {
    header: { founding: founding as Founding, cast: await readCast(sql, history), histories, runs, acts, checkpoints },
    async *exchanges() {
      const read = ({ span, ticks }: Batch): Promise<Exchange[]> => exchangesIn(sql, history, span, ticks, withCalls);
      // Two at once, so that the store finds the next batch while this one is used.
      for await (const batch of Readable.from(batchesOf(past)).map(read, { concurrency: 2 })) yield* batch;
    },
  };
}

interface Batch {
  span: HistorySpan;
  ticks: [from: number, to: number];
}

function* batchesOf(past: readonly HistorySpan[]): Generator<Batch> {
  for (const span of past) {
    for (let from = span.from_tick; from < span.to_tick; from += TICKS_AT_ONCE)
      yield { span, ticks: [from, Math.min(span.to_tick, from + TICKS_AT_ONCE)] };
  }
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
