import { Fault, Misuse } from "../base/errors.js";
import type { BodyId } from "../game/verbs.js";
import { nameOf } from "../game/view.js";
import type { World } from "../game/world.js";
import { lookThrough } from "../jobs/client.js";
import type { OpenPlanner } from "../library/open-planner.js";
import { hasNoModel } from "../run/status.js";
import { readRun } from "../store/tables/run.js";
import { watchForBadRun } from "./bad-run.js";
import { startChronicle } from "./chronicle.js";
import type { Recalled } from "./shapes.js";
import type { Subject, WorldMap } from "./subject.js";

/** This is all that the page costs while nobody has it open. */
const SAMPLE_EVERY_MS = 250;

/** A running world, for the page. */
export function liveSubject(planner: OpenPlanner<World>, map: WorldMap | undefined): Subject {
  const { clock, events } = planner;
  const { store, queue, world, run } = planner.internals;
  const chronicle = startChronicle(planner.tick);
  const badRun = watchForBadRun();
  let closed = false;

  const sample = (): void => {
    chronicle.note(planner.status());
    chronicle.mark({ at: Date.now(), tick: planner.tick, pace: planner.pace ?? 0 });
  };
  const hear = (speaker: BodyId, hearer: BodyId, words: string): void =>
    chronicle.hear({ tick: planner.tick, speaker, hearer, words });
  const sampling = setInterval(sample, SAMPLE_EVERY_MS).unref();
  events.on("spoken", hear).on("row", badRun.row).on("failed", badRun.failed);

  const mustBeServed = async (): Promise<void> => {
    const trouble = closed ? "the run has stopped" : planner.status().trouble;
    if (trouble) throw new Fault(`recall needs the embedding model: ${trouble}`);
  };

  const recall = async (self: BodyId, question: string): Promise<Recalled> => {
    const cast = world.cast();
    if (!cast.some(({ id }) => id === self)) throw new Misuse(`nobody in the cast has the id ${self}.`);
    await mustBeServed();
    const asking = { topic: { kind: "plan" as const }, self, tick: planner.tick, view: world.view(self) };
    await planner.save();
    const { thinking } = await readRun(store.sql, run);
    const { top, grounding } = await lookThrough(queue, { at: "recall", asking, thinking, question }, mustBeServed);
    return {
      memories: top.map(({ memory: { id, tick, text }, ...terms }) => ({ id, tick, text, ...terms })),
      grounding: grounding.map((id) => ({ id, name: nameOf(cast, id) })),
    };
  };

  return {
    sql: store.sql,
    chronicle,
    map,
    recording: null,
    live: { queue, recall },
    now: () => {
      const { workers, ...status } = planner.status();
      return {
        ...status,
        paused: clock.used ? clock.paused : null,
        model: workers.find((worker) => worker.alive && worker.status.ready)?.status.model?.name ?? null,
        trouble: status.trouble ?? badRun.trouble() ?? null,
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
      events.off("spoken", hear).off("row", badRun.row).off("failed", badRun.failed);
    },
  };
}
