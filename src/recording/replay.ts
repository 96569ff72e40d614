import { Fault, Misuse } from "../base/errors.js";
import type { Game } from "../game/game.js";
import { guard } from "../game/guard.js";
import type { Happened, Ticking, World } from "../game/world.js";
import type { RequestResult } from "../law/request.js";
import { snapshotOf } from "../run/state.js";
import type { Crossing, PlannerState } from "../schedule/boundary.js";
import { crossBoundary, emptyPlannerState } from "../schedule/boundary.js";
import { ordersOf } from "../schedule/plans.js";
import type { WorkerCapacity } from "../schedule/scheduler.js";
import type { ScheduleSettings, TalkSettings } from "../schedule/settings.js";
import type { Exchange } from "../store/queries/history.js";
import type { RunSettings } from "../store/settings.js";
import type { Checkpoint } from "../store/tables/world.js";
import type { Header, Recording } from "./recording.js";
import { lastTickOf, resultOf, settingsOf } from "./recording.js";

/** One tick of a replay, and the boundary after it. */
export interface Moment {
  tick: number;
  happened: Happened;
  crossing: Crossing;
}

/** With this, a boundary of a replay also works out who would be asked. */
export interface Scheduling {
  capacity: WorkerCapacity;
  talk: TalkSettings;
}

/** A world that is being run again, with no model and no queue. */
export interface Replayer {
  state: PlannerState;
  /** The world as the planner sees it. */
  world: World;
  /** The settings of the run that the last tick was in. */
  readonly settings: RunSettings & ScheduleSettings;
  /** Runs one tick, which may skip ahead. */
  tick(): Happened;
  /** Crosses the boundary after a tick with these results. Throws if the state hash is not the recorded one. */
  cross(happened: Happened, results: readonly RequestResult[], scheduling?: Scheduling): Moment;
}

/** What a replay that matched its recording came to. */
export interface Replayed {
  /** The last tick, and the hash of the state there. */
  tick: number;
  state_sha256: string;
  /** How many answers were adopted. */
  adopted: number;
  /** How many state hashes were compared. */
  hashes: number;
}

/** The game's world at tick 0, made with the recording's settings. Throws if this game cannot replay the recording. */
export function worldToReplay<Own extends Ticking, Founded>({ header }: Recording, game: Game<Own, Founded>): Own {
  const { founding, runs } = header;
  if (founding.game !== game.game) {
    throw new Fault(
      `this world belongs to the game "${founding.game}", not "${game.game}". Pass that game to the library's replay function.`,
    );
  }
  const version = game.replays?.version ?? 0;
  const other = runs.find((run) => run.rules !== version);
  if (other) {
    throw new Fault(
      `this world ran under version ${other.rules} of the rules, and the game now has version ${version}. ` +
        `It still resumes, but only that version can replay it. It ran on Firstlight ${other.release}.`,
    );
  }
  const world = game.world(undefined, founding.world as Founded);
  if (typeof world.tick !== "function") throw new Misuse("the game: its world has no tick(), which a replay calls.");
  return world;
}

export function startReplay(header: Header, own: Ticking): Replayer {
  const state = emptyPlannerState();
  const hashes = new Map(header.checkpoints.map(({ tick, state_sha256 }) => [tick, state_sha256]));
  // Of several runs that began at one tick, only the last ran any, and a Map keeps the last.
  const runsFrom = new Map(header.runs.map((run) => [run.from_tick, settingsOf(header, run)]));
  const actsAt = Map.groupBy(header.acts ?? [], ({ tick }) => tick);
  let settings = runsFrom.get(0) as Replayer["settings"];
  const world = guard(own, header.cast, settings.law.verbs);
  return {
    state,
    world,
    get settings() {
      return settings;
    },
    tick: () => {
      settings = runsFrom.get(state.plans.tick) ?? settings;
      return world.admit(own.tick(ordersOf(state.plans)), state.plans.tick);
    },
    cross: (happened, results, scheduling) => {
      const acts = actsAt.get(happened.tick ?? state.plans.tick + 1)?.map(({ act }) => act);
      const input = { happened, acts, results, capacity: scheduling?.capacity };
      const crossing = crossBoundary(state, world, { ...settings, talk: scheduling?.talk ?? settings.talk }, input);
      const { tick } = state.plans;
      for (let skipped = tick - crossing.ticks + 1; skipped < tick; skipped++)
        if (hashes.has(skipped)) throw new Fault(`the replay differs by tick ${skipped}, which it has skipped.`);
      const recorded = hashes.get(tick);
      const replayed = recorded && snapshotOf(state.plans, world).state_sha256;
      if (replayed === recorded) return { tick, happened, crossing };
      throw new Fault(
        `the replay differs by tick ${tick}: its state hash is ${replayed}, and the recorded one is ${recorded}.`,
      );
    },
  };
}

/**
 * Runs a world at tick 0 through a recording. A tick's `exchanges` are those adopted at it, or asked at it and never
 * adopted.
 */
export function replayTicks(recording: Recording, world: Ticking): ReturnType<typeof replayOn> {
  return replayOn(recording, startReplay(recording.header, world));
}

/** The same, for a caller that has a replayer of its own at tick 0. */
export async function* replayOn(
  recording: Recording,
  replayer: Pick<Replayer, "tick" | "cross">,
): AsyncGenerator<Moment & { exchanges: Exchange[] }> {
  const { header } = recording;
  const upcoming = recording.exchanges()[Symbol.asyncIterator]();
  let next = await upcoming.next();
  try {
    for (let tick = 0; tick < lastTickOf(header);) {
      const happened = replayer.tick();
      tick = happened.tick ?? tick + 1;
      const exchanges: Exchange[] = [];
      for (; !next.done && (next.value.adopted ?? next.value.tick) <= tick; next = await upcoming.next())
        exchanges.push(next.value);
      const results = exchanges.filter(({ adopted }) => adopted !== null).map(resultOf);
      yield { ...replayer.cross(happened, results), exchanges };
    }
  } finally {
    await upcoming.return?.();
  }
}

/** Replays a whole recording. Throws at the first state hash that differs. */
export async function replayToEnd(recording: Recording, world: Ticking): Promise<Replayed> {
  let adopted = 0;
  for await (const { crossing } of replayTicks(recording, world)) adopted += crossing.adopted.length;
  const { checkpoints } = recording.header;
  return { ...(checkpoints.at(-1) as Checkpoint), adopted, hashes: checkpoints.length };
}
