import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { closingAfter } from "../base/closer.js";
import { Fault } from "../base/errors.js";
import { nap } from "../base/wait.js";
import type { Ticking } from "../game/world.js";
import { type Game, type OpenPlanner, openPlanner, type PlannerOptions, type Report } from "../index.js";

/**
 * Each contender runs this long in its turn. It is the time between two waves of embedding, so taking turns adds no
 * model swap.
 */
const TURN_TICKS = 250;

export interface Watcher {
  signal: AbortSignal;
  onTick(): void;
  /** After everybody has had a turn, with each one's round so far. */
  onLap(rounds: (number | undefined)[]): void;
}

/** Runs the real product once for each contender, from one seed, taking turns so that noise falls on all alike. */
export function runTrial<Founded>(
  game: Game<Ticking, Founded>,
  contenders: readonly PlannerOptions[],
  ticks: number,
  watcher: Watcher,
): Promise<Report[]> {
  return closingAfter(async (closer) => {
    const { signal, onTick } = watcher;
    const scratch = mkdtempSync(join(tmpdir(), "firstlight-bench-"));
    closer.defer(() => rmSync(scratch, { recursive: true, force: true }));

    const planners: OpenPlanner<Ticking>[] = [];
    for (const [index, options] of contenders.entries()) {
      const planner = closer.adopt(await openPlanner(game, { ...options, data: join(scratch, String(index)) }));
      await untilReady(planner, signal);
      planners.push(planner);
    }
    for (let done = 0; done < ticks; done += TURN_TICKS) {
      for (const planner of planners) {
        await planner.clock.run(planner.world.tick, { ticks: Math.min(TURN_TICKS, ticks - done), signal, onTick });
        signal.throwIfAborted();
        await planner.settle();
      }
      watcher.onLap(planners.map((planner) => planner.status().round?.round_ticks));
    }
    return Promise.all(planners.map((planner) => planner.finish()));
  });
}

async function untilReady(planner: OpenPlanner<Ticking>, signal: AbortSignal): Promise<void> {
  for (; planner.status().trouble; await nap(100)) {
    AbortSignal.any([signal, planner.failed]).throwIfAborted();
    const trouble = planner.status().workers[0]?.status.trouble;
    if (trouble) throw new Fault(trouble);
  }
}
