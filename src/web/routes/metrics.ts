import { Counter, Gauge, Registry } from "prom-client";
import { z } from "zod";
import type { Api } from "../server.js";
import { type Now, standing } from "../shapes.js";
import type { PageSource } from "../source.js";

/** The health check and the Prometheus metrics. Neither touches the store. */
export function metricRoutes(api: Api, source: PageSource): void {
  const health = z.object({ tick: z.int() });
  api.get(
    "/healthz",
    {
      schema: {
        operationId: "getHealth",
        summary: "Answers while the run lives, with or without a model",
        security: [],
        response: { 200: health },
      },
    },
    () => ({ tick: source.now().tick }),
  );

  api.get(
    "/metrics",
    { schema: { operationId: "getMetrics", summary: "This run's figures, for Prometheus" } },
    (_, reply) => {
      const registry = registryOf(source.now());
      reply.type(registry.contentType);
      return registry.metrics();
    },
  );
}

/** The planner does the counting, so each scrape fills a new registry. */
function registryOf(now: Now): Registry {
  const registry = new Registry();
  const metric = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): ConstructorParameters<typeof Counter>[0] & { collect?: never } => ({
    name: `firstlight_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, value: number | null | undefined): void => {
    if (typeof value === "number") new Gauge(metric(name, help)).set(value);
  };

  gauge("tick", "The world's tick", now.tick);
  gauge("horizon_ticks", "How long a plan may last", now.horizon);
  gauge("round_ticks", "How long the model takes to get round everybody", now.round?.round_ticks);
  gauge("keeps_up", "1 if the model keeps up, and 0 if not", now.keeps_up === null ? null : Number(now.keeps_up));
  gauge("plan_ticks", "How long a plan really lasts", now.plan_ticks);
  gauge("pace", "The ticks a second that are seen", now.pace_seen);
  gauge("loops", "Plans and lines that are being repeated again and again", now.loops.length);
  gauge("on_plan_share", "The share of villager-ticks that a plan drove", now.on_plan_share);
  gauge("active_share", "The share of villager-ticks in which a plan did something", now.active_share);
  gauge("queued_requests", "Requests that are in the queue or being answered", now.queued);
  gauge("trouble", "1 while the page shows a banner", Number(now.trouble !== null));
  new Counter(metric("failed_calls_total", "Calls that gave no answer")).inc(now.failed_calls);

  const plans = new Counter(metric("plans_total", "Plans answered", "verdict"));
  for (const verdict of ["accepted", "refused"] as const) plans.inc({ verdict }, now[verdict]);

  const villagers = new Gauge(metric("villagers", "Villagers in each state", "state"));
  for (const state of standing.shape.state.options)
    villagers.set({ state }, now.standings.filter((one) => one.state === state).length);

  const cost = new Gauge(metric("plan_seconds", "A worker's time for each plan, by where it goes", "part"));
  for (const [part, ms] of Object.entries(now.round?.split_ms ?? {})) cost.set({ part }, ms / 1000);
  return registry;
}
