import type { World } from "../law/world.js";
import type { Scene, Terrain } from "../sim/scene.js";
import type { Listening } from "../web/address.js";
import type { Page, Routes } from "../web/server.js";
import type { OpenPlanner } from "./open-planner.js";

export interface PageOptions extends Listening {
  /** Without it, the page has no map. */
  map?: { terrain(): Terrain; scene(): Scene };
  /** Adds routes of your own, behind the same guards and in the same OpenAPI description. */
  routes?: Routes;
}

/** Serves the dashboard and the HTTP API of a planner. Close it before the planner. */
export async function openPage(_planner: OpenPlanner<World>, options: PageOptions = {}): Promise<Page> {
  // Loaded here, so that a game with no page never pays for Fastify.
  const { openServer } = await import("../web/server.js");
  return openServer(options, options.routes ? [options.routes] : []);
}
