import { z } from "zod";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";
import { TICKS_KEPT } from "../timeline-buffer.js";
import { createCallReader, placedUntilNow, workerLanes } from "../worker-lanes.js";

export function timelineRoutes(api: Api, open: () => Promise<PageSource>): void {
  const readCalls = createCallReader();
  const querystring = z.object({ ticks: z.coerce.number().int().min(1).max(TICKS_KEPT).default(600) });
  const summary = "What each villager and worker did in the last so many ticks";
  api.get(
    "/api/timeline",
    { schema: { operationId: "getTimeline", summary, querystring, response: { 200: shapes.timeline } } },
    async ({ query }) => {
      const source = await open();
      const { timeline } = source;
      const { tick: to, horizon, history } = source.now();
      const from = Math.max(timeline.since, to - query.ticks);
      // Copied, since the buffer goes on growing while the calls are read.
      const villagers = structuredClone(timeline.lanesFrom(from));
      const calls = await readCalls(source.sql, history.id, Math.max(0, from - horizon), to);
      const unanswered = source.live?.openCalls().map(placedUntilNow) ?? [];
      return {
        from,
        to,
        villagers,
        workers: workerLanes([...calls, ...unanswered], { from, to }, timeline.tickAt),
        rounds: timeline.rounds,
      };
    },
  );
}
