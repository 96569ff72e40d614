import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { Fault, messageOf } from "../base/errors.js";
import { nap } from "../base/wait.js";
import type { Ticking } from "../game/world.js";
import { type Header, lastTickOf, type Recording } from "../recording/recording.js";
import { episodesOf, paceAt, type ReplayedTick, replayWithStatus } from "../recording/replay-status.js";
import type { Sql } from "../store/sql.js";
import type { PageSource, WorldMap } from "./source.js";
import { createTimelineBuffer, TICKS_KEPT, type TimelineBuffer } from "./timeline-buffer.js";

const FRAME_MS = 50;
const TICKS_BETWEEN_SAMPLES = 3;
const TICKS_BETWEEN_YIELDS = 100;

export interface PlaybackOptions {
  /** What the page calls it. */
  name: string;
  recording: Recording;
  /** A store that holds its ledger and memories. */
  sql: Sql;
  /** Its world at tick 0. */
  found(): Ticking & WorldMap;
}

/** One pass through the recording. A replay only runs forwards, so seeking backwards starts a new pass. */
interface Pass {
  world: WorldMap;
  timeline: TimelineBuffer;
  ticks: AsyncGenerator<ReplayedTick, undefined>;
  at: ReplayedTick;
}

/** A recording, for the page. It advances only while a page is asking for its status. */
export async function playback({ name, recording, sql, found }: PlaybackOptions): Promise<PageSource> {
  const { header } = recording;
  const lastTick = lastTickOf(header);
  const episodes = await episodesOf(recording);
  const marks = episodes
    .flatMap(({ adoptedAt: at, ended: tick }) => (at === undefined ? [] : { at, tick, pace: paceAt(header, tick) }))
    .sort((a, b) => a.at - b.at);

  const answered = new Map(episodes.map(({ result, ended }) => [`${result.asking?.self} ${result.tick}`, ended]));

  const begin = async (): Promise<Pass> => {
    const world = found();
    const ticks = replayWithStatus(recording, episodes, world);
    const { value: at } = await ticks.next();
    if (!at) throw new Fault(`${name} has no tick to show. Run its world for a while first.`);
    return { world, ticks, at, timeline: createTimelineBuffer(0, marks) };
  };

  const stop = new AbortController();
  const player = { target: 1, pace: paceAt(header, 0), paused: false, watchedAt: -Infinity };
  let pass = await begin();
  let trouble: string | null = null;

  const catchUp = async (): Promise<void> => {
    while (pass.at.tick !== Math.floor(player.target) && !stop.signal.aborted) {
      if (player.target < pass.at.tick) {
        await pass.ticks.return(undefined);
        pass = await begin();
        continue;
      }
      pass.at = (await pass.ticks.next()).value as ReplayedTick;
      const { tick, crossing, status } = pass.at;
      for (const { speaker, hearer, words } of crossing.spoken) pass.timeline.addLine({ tick, speaker, hearer, words });
      if (tick % TICKS_BETWEEN_SAMPLES === 0 && player.target - tick < TICKS_KEPT) pass.timeline.addStatus(status());
      if (tick % TICKS_BETWEEN_YIELDS === 0) await yieldToEventLoop();
    }
  };

  // One move at a time. Each goes to the newest target, so dragging the scrubber builds no backlog.
  let moving = Promise.resolve();
  const goTo = (tick: number): Promise<void> => {
    player.target = Math.min(Math.max(1, tick), lastTick);
    moving = moving
      .then(() => (trouble ? undefined : catchUp()))
      .catch((error) => {
        trouble = messageOf(error);
      });
    return moving;
  };

  const playing = (async () => {
    while (!stop.signal.aborted) {
      await nap(FRAME_MS, stop.signal);
      if (player.paused || performance.now() - player.watchedAt > 1000) continue;
      await goTo(player.target + (player.pace * FRAME_MS) / 1000);
      player.paused ||= player.target === lastTick;
    }
  })();

  return {
    game: { name: header.founding.game, noun: (header.runs[0] as Header["runs"][number]).settings.noun },
    sql,
    get timeline() {
      return pass.timeline;
    },
    get map() {
      return pass.world;
    },
    recording: { name, last_tick: lastTick },
    answeredAt: (character, askedAt) => answered.get(`${character} ${askedAt}`),
    now: () => {
      player.watchedAt = performance.now();
      const { workers: _none, open_calls: _noneEither, ...status } = pass.at.status();
      const model = header.runs.findLast((run) => run.from_tick < status.tick)?.model ?? null;
      return {
        ...status,
        pace: player.pace,
        paused: player.paused,
        model,
        trouble,
        no_model: false,
        waiting_for_game: false,
      };
    },
    control: ({ paused = player.paused, pace = player.pace, step, tick }) => {
      const again = player.paused && !paused && player.target === lastTick;
      Object.assign(player, { paused, pace });
      return goTo(tick ?? (again ? 1 : player.target + (step && paused ? 1 : 0)));
    },
    close: async () => {
      stop.abort();
      await Promise.all([playing, moving]);
      await pass.ticks.return(undefined);
    },
  };
}
