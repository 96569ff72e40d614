import { nap } from "../../src/base/wait.js";
import type { Game } from "../../src/game/game.js";
import type { Happened, Order, World } from "../../src/game/world.js";
import type { ProposalRow } from "../../src/index.js";
import { type OpenPlanner, openPlanner } from "../../src/library/open-planner.js";
import type { PlannerOptions } from "../../src/library/options.js";
import { dataOf, type Site } from "./site.js";

const PATIENCE_MS = 90_000;

/** A planner in the test's own process, whose world ticks only when the test says so. */
export interface Playing<Own extends World> {
  planner: OpenPlanner<Own>;
  /** Those that it has announced. */
  rows: ProposalRow[];
  failed: number[];
  tick(happened?: Happened): void;
  /** Ticks until this holds. */
  until(done: () => unknown): Promise<void>;
}

export async function play<Own extends World & { tick?(orders: readonly Order[]): Happened }, Founded>(
  site: Site,
  game: Game<Own, Founded>,
  options: PlannerOptions = {},
): Promise<Playing<Own>> {
  const { config, env, log } = site;
  const planner = site.closer.adopt(await openPlanner(game, { data: dataOf(site), config, env, log, ...options }));
  const rows: ProposalRow[] = [];
  const failed: number[] = [];
  planner.events.on("row", (row) => rows.push(row)).on("failed", (request) => failed.push(request));
  const tick = (happened?: Happened): void => void planner.boundary(happened ?? planner.world.tick?.(planner.orders));
  const until = async (done: () => unknown): Promise<void> => {
    for (const giveUp = Date.now() + PATIENCE_MS; !(await done()); await nap(4)) {
      if (Date.now() > giveUp) throw new Error(`never came to pass: ${done}\n${site.logged.join("\n")}`);
      if (!planner.full) tick();
      planner.failed.throwIfAborted();
    }
  };
  return { planner, rows, failed, tick, until };
}
