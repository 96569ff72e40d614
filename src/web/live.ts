import pWaitFor from "p-wait-for";
import { Fault, Misuse } from "../base/errors.js";
import { toldApart } from "../game/names.js";
import type { BodyId } from "../game/verbs.js";
import { nameOf, VISITOR } from "../game/view.js";
import type { World } from "../game/world.js";
import { requestLook } from "../jobs/client.js";
import type { OpenPlanner } from "../library/open-planner.js";
import type { Founding } from "../run/founding.js";
import type { PlannerEvents } from "../run/planner.js";
import { hasNoModel } from "../run/status.js";
import { readRun } from "../store/tables/run.js";
import { readWorld } from "../store/tables/world.js";
import type { Answered, Recalled } from "./shapes.js";
import type { PageSource, WorldMap } from "./source.js";
import { createTimelineBuffer } from "./timeline-buffer.js";
import { openVisitor } from "./visitor.js";

/** The timeline is sampled even while no page is open, so that one which opens later can show it. */
const SAMPLE_EVERY_MS = 250;
/** A game that keeps its own time is said to be away after this long with no tick, or three ticks' time if that is longer. */
const SILENCE_MS = 3000;
const STEP_WAIT_MS = 2000;

/** A running world, for the page. */
export async function liveSource(planner: OpenPlanner<World>, map: WorldMap | undefined): Promise<PageSource> {
  const { clock, events } = planner;
  const { store, queue, run } = planner.internals;
  const [{ founding }, { settings }] = await Promise.all([readWorld(store), readRun(store.sql, run)]);
  let timeline = createTimelineBuffer(planner.tick);
  const visitor = openVisitor(events, store.sql);
  let closed = false;
  let lastTick = { tick: planner.tick, at: -Infinity };

  const waitingForGame = (): boolean => {
    const silenceMs = Math.max(SILENCE_MS, 3000 / (planner.pace ?? Infinity));
    return !clock.used && planner.tick === lastTick.tick && performance.now() - lastTick.at > silenceMs;
  };

  /** Waits for the tick to be run, so that the reply to the control already shows it. */
  const stepOnce = async (): Promise<void> => {
    const from = planner.tick;
    clock.step();
    await pWaitFor(() => planner.tick > from, {
      interval: 5,
      timeout: { milliseconds: STEP_WAIT_MS, fallback: () => {} },
    });
  };

  const sample = (): void => {
    if (planner.tick !== lastTick.tick) lastTick = { tick: planner.tick, at: performance.now() };
    const status = planner.status();
    timeline.addStatus(status);
    timeline.addMark({ at: Date.now(), tick: planner.tick, pace: status.pace_seen ?? 0 });
  };
  const onSpoken = (speaker: BodyId, hearer: BodyId, words: string): void =>
    timeline.addLine({ tick: planner.tick, speaker, hearer, words });
  const onVisited = (...[speaker, _words, outcome]: PlannerEvents["visited"]): void => {
    if ("reply" in outcome) onSpoken(speaker, VISITOR, outcome.reply);
  };
  const onHistory = (): void => {
    timeline = createTimelineBuffer(planner.tick);
  };
  const sampling = setInterval(sample, SAMPLE_EVERY_MS).unref();
  events.on("spoken", onSpoken).on("visited", onVisited).on("history", onHistory);

  /** Throws if no worker would get to a question. */
  const mustHaveWorker = (): void => {
    if (closed) throw new Fault("the run has stopped.");
    const { trouble, warning, workers, open_calls } = planner.status();
    if (trouble) throw new Fault(`recall needs the embedding model: ${trouble}`);
    const stuck = open_calls.filter(({ overdue }) => overdue).length;
    if (stuck > 0 && stuck >= workers.filter(({ alive, status }) => alive && status.ready).length)
      throw new Fault(`recall needs a free worker: ${warning}`);
  };

  const mustBeInCast = (character: BodyId): void => {
    if (!planner.internals.world.cast().some(({ id }) => id === character))
      throw new Misuse(`nobody in the cast has the id ${character}.`);
  };

  const talk = (hearer: BodyId, words: string): Promise<Answered> => {
    mustBeInCast(hearer);
    if (clock.paused) throw new Fault("the world is paused, so nobody can answer. Let it run first.");
    if (waitingForGame()) throw new Fault("the game is sending no ticks, so nobody can answer.");
    return visitor.say(hearer, words);
  };

  const recall = async (self: BodyId, question: string, signal: AbortSignal): Promise<Recalled> => {
    const check = async (): Promise<void> => {
      signal.throwIfAborted();
      mustHaveWorker();
    };
    const { world } = planner.internals;
    mustBeInCast(self);
    const cast = toldApart(world.cast());
    await check();
    const asking = { topic: { kind: "plan" as const }, self, tick: planner.tick, view: world.view(self) };
    await planner.save();
    const { top, grounding } = await requestLook(queue, { at: "recall", asking, settings, question }, check);
    return {
      memories: top.map(({ memory: { id, tick, text }, ...terms }) => ({ id, tick, text, ...terms })),
      grounding: grounding.map((id) => ({ id, name: nameOf(cast, id) })),
    };
  };

  return {
    game: { name: (founding as Founding).game, noun: settings.noun },
    sql: store.sql,
    get timeline() {
      return timeline;
    },
    map,
    recording: null,
    live: { queue, recall, talk, tell: planner.tell, openCalls: () => planner.status().open_calls },
    now: () => {
      const { workers, warning, open_calls: _inTheTimeline, ...status } = planner.status();
      return {
        ...status,
        pace: clock.used ? status.pace : status.pace_seen,
        paused: clock.used ? clock.paused : null,
        model: workers.find((worker) => worker.alive && worker.status.ready)?.status.model?.name ?? null,
        trouble: status.trouble ?? warning ?? null,
        no_model: hasNoModel(workers),
        waiting_for_game: waitingForGame(),
      };
    },
    control: async ({ paused, pace, step, tick }) => {
      if (tick !== undefined)
        throw new Fault("only a recording can go to another tick. Watch one with replay --watch.");
      if (!clock.used) throw new Fault("this game keeps its own time, so pause and pace it there.");
      clock.paused = paused ?? clock.paused;
      planner.pace = pace ?? planner.pace;
      if (step && clock.paused) await stepOnce();
    },
    close: async () => {
      closed = true;
      clearInterval(sampling);
      visitor.close();
      events.off("spoken", onSpoken).off("visited", onVisited).off("history", onHistory);
    },
  };
}
