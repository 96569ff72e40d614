import type { World } from "../game/world.js";
import type { DashboardOptions } from "../web/dashboard.js";
import type { Page } from "../web/server.js";
import type { WorldMap } from "../web/source.js";
import type { OpenPlanner } from "./open-planner.js";

export interface PageOptions extends DashboardOptions {
  /** Without it, the page has no map. */
  map?: WorldMap;
}

/** Serves the dashboard and the HTTP API of a planner. Close it before the planner. */
export async function openPage(planner: OpenPlanner<World>, options: PageOptions = {}): Promise<Page> {
  // Loaded here, so that a game with no page never pays for Fastify.
  const [{ openDashboard }, { liveSource }] = await Promise.all([
    import("../web/dashboard.js"),
    import("../web/live.js"),
  ]);
  return openDashboard(await liveSource(planner, options.map), options);
}
