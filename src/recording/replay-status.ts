import type { Ticking } from "../game/world.js";
import { total } from "../measure/round.js";
import { USUAL_PACE } from "../run/clock.js";
import { type LiveStats, startLiveStats, type TimedResult } from "../run/live-stats.js";
import type { Status } from "../run/status.js";
import type { Crossing } from "../schedule/boundary.js";
import { noteRequest } from "../schedule/scheduler.js";
import { standingsOf } from "../schedule/standing.js";
import { publicHistory } from "../store/tables/history.js";
import type { Header, Recording } from "./recording.js";
import { historyAfter, lastTickOf, resultOf, settingsOf } from "./recording.js";
import { startReplay } from "./replay.js";

/** One request of a recording, with the tick at which it ended. */
export interface Episode {
  ended: number;
  /** When its last call ended, in milliseconds since the epoch. Only an adopted request has it. */
  adoptedAt?: number;
  result: TimedResult;
}

/** One boundary of a replay, as the recorded run saw it. */
export interface ReplayedTick {
  tick: number;
  crossing: Crossing;
  /** Valid only until the next boundary. */
  status(): Status;
}

export function paceAt({ runs }: Header, tick: number): number {
  return runs.findLast(({ from_tick, pace }) => from_tick <= tick && pace)?.pace ?? USUAL_PACE;
}

/**
 * Reads every request in advance. A recording lists one when it is adopted, and a status must show it from when it was
 * asked.
 */
export async function episodesOf({ header, exchanges }: Recording): Promise<Episode[]> {
  const episodes: Episode[] = [];
  for await (const exchange of exchanges()) {
    const { tick, adopted, calls } = exchange;
    const last = calls.at(-1);
    // The tick at which any other request ended is not recorded, so it is estimated from its calls.
    const busyTicks = Math.ceil((total(calls.map(({ busy_ms }) => busy_ms)) * paceAt(header, tick)) / 1000);
    episodes.push({
      ended: adopted ?? tick + 1 + busyTicks,
      adoptedAt: adopted !== null && last ? Date.parse(last.started_at) + last.busy_ms : undefined,
      result: resultOf(exchange),
    });
  }
  return episodes;
}

/** A replay, with the figures and standings that the run had at each tick. */
export async function* replayWithStatus(
  { header }: Recording,
  episodes: readonly Episode[],
  own: Ticking,
): AsyncGenerator<ReplayedTick, undefined> {
  const replayer = startReplay(header, own);
  const { state, world } = replayer;
  const toAsk = episodes.toSorted((a, b) => b.result.id - a.result.id);
  const toEnd = toAsk.toSorted((a, b) => b.ended - a.ended);
  let ofRun: LiveStats | undefined;

  for (let tick = 1; tick <= lastTickOf(header); tick++) {
    const pace = paceAt(header, tick);
    const run = header.runs.findLast(({ from_tick }) => from_tick === tick - 1);
    if (run)
      ofRun = startLiveStats(world, { run: run.id, state, earlier: ofRun?.assessment(pace) }, settingsOf(header, run));
    const stats = ofRun as LiveStats;

    const results = popWhile(toEnd, ({ ended }) => ended <= tick).map(({ result }) => result);
    results.forEach(stats.note);
    const { happened, crossing } = replayer.cross(replayer.tick(), results);
    stats.count(happened, crossing, pace);
    for (const { result } of popWhile(toAsk, ({ result }) => result.tick <= tick)) noteRequest(state.scheduler, result);

    const status = (): Status => ({
      ...stats.assessment(pace),
      ...stats.counts(),
      tick,
      history: publicHistory(historyAfter(header, tick - 1)),
      pace,
      pace_seen: pace,
      horizon: replayer.settings.law.horizon,
      queued: toEnd.length - toAsk.length,
      workers: [],
      open_calls: [],
      trouble: null,
      standings: standingsOf(state, world, replayer.settings.law, undefined),
    });
    yield { tick, crossing, status };
  }
}

function popWhile<Item>(stack: Item[], due: (item: Item) => boolean): Item[] {
  return stack.splice(stack.findLastIndex((item) => !due(item)) + 1).reverse();
}
