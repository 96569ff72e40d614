import { z } from "zod";
import { callsAround, type PlacedCall } from "../../store/queries/recent.js";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";
import { TICKS_KEPT } from "../timeline-buffer.js";

type Span = shapes.Timeline["workers"][number]["spans"][number];

export function timelineRoutes(api: Api, open: () => Promise<PageSource>): void {
  const querystring = z.object({ ticks: z.coerce.number().int().min(1).max(TICKS_KEPT).default(600) });
  const summary = "What each villager and worker did in the last so many ticks";
  api.get(
    "/api/timeline",
    { schema: { operationId: "getTimeline", summary, querystring, response: { 200: shapes.timeline } } },
    async ({ query }) => {
      const source = await open();
      const { timeline } = source;
      const { tick: to, horizon } = source.now();
      const from = Math.max(timeline.since, to - query.ticks);
      const villagers = structuredClone(timeline.lanesFrom(from));

      const calls = await callsAround(source.sql, from - horizon, to);
      const workers = [...new Set(calls.map(({ worker }) => worker))].sort().map((name) => ({
        name,
        spans: calls
          .filter(({ worker }) => worker === name)
          .flatMap((call) => spansOf(call, timeline.tickAt))
          .filter((span) => span.to > from && span.from < to),
      }));
      return {
        from,
        to,
        villagers,
        workers: workers.filter(({ spans }) => spans.length > 0),
        rounds: timeline.rounds,
      };
    },
  );
}

/** A call records how long each part took but not when it began, so the parts are laid out in their usual order. */
function spansOf(call: PlacedCall, tickAt: (at: number) => number): Span[] {
  const { kind, villager, failure, row, busy_ms, load_ms, embed_ms } = call;
  const work = kind === "plan" ? "generate" : kind === "embed" ? "embed" : "talk";
  const parts: Partial<Record<Span["part"], number>> = failure
    ? { failed: busy_ms }
    : { load: load_ms, embed: embed_ms, [work]: busy_ms - load_ms - (work === "embed" ? 0 : embed_ms) };
  const what = [kind, villager && `for ${villager}`, failure && `(${failure})`].filter(Boolean).join(" ");

  let at = call.started_at.getTime();
  return (Object.entries(parts) as [Span["part"], number][])
    .filter(([, ms]) => ms > 0)
    .map(([part, ms]) => {
      at += ms;
      return { from: tickAt(at - ms), to: tickAt(at), part, ms: Math.round(ms), what, row };
    });
}
