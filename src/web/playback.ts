import { setImmediate as breathe } from "node:timers/promises";
import { Fault, messageOf } from "../base/errors.js";
import { nap } from "../base/wait.js";
import { lastTickOf, type Recording } from "../recording/recording.js";
import type { Ticking } from "../recording/replay.js";
import { episodesOf, paceAt, type ReplayedTick, replayWithStatus } from "../recording/replay-status.js";
import type { Sql } from "../store/sql.js";
import { type Chronicle, startChronicle, TICKS_KEPT } from "./chronicle.js";
import type { Subject, WorldMap } from "./subject.js";

const BEAT_MS = 50;
const TICKS_BETWEEN_SAMPLES = 3;
const TICKS_BETWEEN_BREATHS = 100;

export interface Reel {
  /** What the page calls it. */
  name: string;
  recording: Recording;
  /** A store that holds its ledger and memories. */
  sql: Sql;
  /** Its world at tick 0. */
  found(): Ticking & WorldMap;
}

/** One pass through the recording. A replay only runs forwards, so going back begins another. */
interface Pass {
  world: WorldMap;
  chronicle: Chronicle;
  ticks: AsyncGenerator<ReplayedTick, undefined>;
  at: ReplayedTick;
}

/** A recording, for the page. It plays while somebody watches. */
export async function playback({ name, recording, sql, found }: Reel): Promise<Subject> {
  const { header } = recording;
  const lastTick = lastTickOf(header);
  const episodes = await episodesOf(recording);
  const marks = episodes
    .flatMap(({ adoptedAt: at, ended: tick }) => (at === undefined ? [] : { at, tick, pace: paceAt(header, tick) }))
    .sort((a, b) => a.at - b.at);

  const begin = async (): Promise<Pass> => {
    const world = found();
    const ticks = replayWithStatus(recording, episodes, world);
    const { value: at } = await ticks.next();
    if (!at) throw new Fault(`${name} has no tick to show. Run its world for a while first.`);
    return { world, ticks, at, chronicle: startChronicle(0, marks) };
  };

  const stop = new AbortController();
  const player = { wanted: 1, pace: paceAt(header, 0), paused: false, watchedAt: -Infinity };
  let pass = await begin();
  let trouble: string | null = null;

  const catchUp = async (): Promise<void> => {
    while (pass.at.tick !== Math.floor(player.wanted) && !stop.signal.aborted) {
      if (player.wanted < pass.at.tick) {
        await pass.ticks.return(undefined);
        pass = await begin();
        continue;
      }
      pass.at = (await pass.ticks.next()).value as ReplayedTick;
      const { tick, crossing, status } = pass.at;
      for (const { speaker, hearer, words } of crossing.spoken) pass.chronicle.hear({ tick, speaker, hearer, words });
      if (tick % TICKS_BETWEEN_SAMPLES === 0 && player.wanted - tick < TICKS_KEPT) pass.chronicle.note(status());
      if (tick % TICKS_BETWEEN_BREATHS === 0) await breathe();
    }
  };

  // One move at a time. Each heads for the newest wish, so a dragged scrubber leaves no backlog.
  let moving = Promise.resolve();
  const goTo = (tick: number): Promise<void> => {
    player.wanted = Math.min(Math.max(1, tick), lastTick);
    moving = moving
      .then(() => (trouble ? undefined : catchUp()))
      .catch((error) => {
        trouble = messageOf(error);
      });
    return moving;
  };

  const playing = (async () => {
    while (!stop.signal.aborted) {
      await nap(BEAT_MS, stop.signal);
      if (player.paused || performance.now() - player.watchedAt > 1000) continue;
      await goTo(player.wanted + (player.pace * BEAT_MS) / 1000);
      player.paused ||= player.wanted === lastTick;
    }
  })();

  return {
    sql,
    get chronicle() {
      return pass.chronicle;
    },
    get map() {
      return pass.world;
    },
    recording: { name, last_tick: lastTick },
    now: () => {
      player.watchedAt = performance.now();
      const { workers: _none, ...status } = pass.at.status();
      const model = header.runs.findLast((run) => run.from_tick < status.tick)?.model ?? null;
      return { ...status, pace: player.pace, paused: player.paused, model, trouble, no_model: false };
    },
    control: ({ paused = player.paused, pace = player.pace, step, tick }) => {
      const again = player.paused && !paused && player.wanted === lastTick;
      Object.assign(player, { paused, pace });
      return goTo(tick ?? (again ? 1 : player.wanted + (step && paused ? 1 : 0)));
    },
    close: async () => {
      stop.abort();
      await Promise.all([playing, moving]);
      await pass.ticks.return(undefined);
    },
  };
}
