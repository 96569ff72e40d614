import { Fault, Misuse } from "../base/errors.js";
import type { BodyId } from "../game/verbs.js";
import { nameOf } from "../game/view.js";
import type { World } from "../game/world.js";
import { requestLook } from "../jobs/client.js";
import type { OpenPlanner } from "../library/open-planner.js";
import { hasNoModel } from "../run/status.js";
import { readRun } from "../store/tables/run.js";
import type { Recalled } from "./shapes.js";
import type { PageSource, WorldMap } from "./source.js";
import { watchStreaks } from "./streaks.js";
import { createTimelineBuffer } from "./timeline-buffer.js";

/** The timeline is sampled even while no page is open, so that one which opens later can show it. */
const SAMPLE_EVERY_MS = 250;

/** A running world, for the page. */
export function liveSource(planner: OpenPlanner<World>, map: WorldMap | undefined): PageSource {
  const { clock, events } = planner;
  const { store, queue, world, run } = planner.internals;
  const timeline = createTimelineBuffer(planner.tick);
  const streaks = watchStreaks();
  let closed = false;

  const sample = (): void => {
    timeline.addStatus(planner.status());
    timeline.addMark({ at: Date.now(), tick: planner.tick, pace: planner.pace ?? 0 });
  };
  const onSpoken = (speaker: BodyId, hearer: BodyId, words: string): void =>
    timeline.addLine({ tick: planner.tick, speaker, hearer, words });
  const sampling = setInterval(sample, SAMPLE_EVERY_MS).unref();
  events.on("spoken", onSpoken).on("row", streaks.row).on("failed", streaks.failed);

  const checkModelsReady = async (): Promise<void> => {
    const trouble = closed ? "the run has stopped" : planner.status().trouble;
    if (trouble) throw new Fault(`recall needs the embedding model: ${trouble}`);
  };

  const recall = async (self: BodyId, question: string): Promise<Recalled> => {
    const cast = world.cast();
    if (!cast.some(({ id }) => id === self)) throw new Misuse(`nobody in the cast has the id ${self}.`);
    await checkModelsReady();
    const asking = { topic: { kind: "plan" as const }, self, tick: planner.tick, view: world.view(self) };
    await planner.save();
    const { settings } = await readRun(store.sql, run);
    const { top, grounding } = await requestLook(queue, { at: "recall", asking, settings, question }, checkModelsReady);
    return {
      memories: top.map(({ memory: { id, tick, text }, ...terms }) => ({ id, tick, text, ...terms })),
      grounding: grounding.map((id) => ({ id, name: nameOf(cast, id) })),
    };
  };

  return {
    sql: store.sql,
    timeline,
    map,
    recording: null,
    live: { queue, recall },
    now: () => {
      const { workers, ...status } = planner.status();
      return {
        ...status,
        paused: clock.used ? clock.paused : null,
        model: workers.find((worker) => worker.alive && worker.status.ready)?.status.model?.name ?? null,
        trouble: status.trouble ?? streaks.trouble() ?? null,
        no_model: hasNoModel(workers),
      };
    },
    control: async ({ paused, pace, step, tick }) => {
      if (tick !== undefined)
        throw new Fault("only a recording can go to another tick. Watch one with replay --watch.");
      if (!clock.used) throw new Fault("this game keeps its own time, so pause and pace it there.");
      clock.paused = paused ?? clock.paused;
      planner.pace = pace ?? planner.pace;
      if (step) clock.step();
    },
    close: async () => {
      closed = true;
      clearInterval(sampling);
      events.off("spoken", onSpoken).off("row", streaks.row).off("failed", streaks.failed);
    },
  };
}
