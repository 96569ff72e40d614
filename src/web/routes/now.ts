import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";
import { createSseClients } from "../sse-clients.js";

/** The page interpolates between two scenes. */
const SCENE_EVERY_MS = 200;
const SCENES_FOR_EACH_NOW = 5;

export type Links = Pick<shapes.Hello, "day" | "nested">;

/** The run's status, once or as a stream of events, and its controls. `links` says where else the page may lead. */
export function nowRoutes(api: Api, open: () => Promise<PageSource>, links: Links): void {
  const clients = createSseClients();
  let timer: NodeJS.Timeout | undefined;
  let scenes = 0;

  const broadcast = (source: PageSource, withNow: boolean): void => {
    if (clients.size === 0) return;
    if (withNow) clients.send("now", source.now());
    const scene = source.map?.scene();
    if (scene) clients.send("scene", { ...scene, lines: source.timeline.linesAt(scene.tick) });
  };
  const onTimer = (source: PageSource): void => {
    broadcast(source, ++scenes % SCENES_FOR_EACH_NOW === 0);
    timer = clients.size > 0 ? setTimeout(onTimer, SCENE_EVERY_MS, source) : undefined;
  };
  api.addHook("preClose", async () => {
    clearTimeout(timer);
    clients.close();
  });

  api.get(
    "/api/now",
    { schema: { operationId: "getNow", summary: "How the run stands", response: { 200: shapes.now } } },
    async () => (await open()).now(),
  );

  const description = "`hello` once, then `now` (as /api/now) and `scene` (the map) whenever they have changed.";
  api.get(
    "/api/events",
    { exposeHeadRoute: false, schema: { operationId: "streamEvents", summary: "Server-sent events", description } },
    async (_, reply) => {
      const source = await open();
      const { raw } = reply.hijack();
      if (raw.destroyed) return;
      raw.writeHead(200, {
        "content-type": "text/event-stream",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      });
      const terrain = source.map?.terrain() ?? null;
      clients.add(raw, { terrain, game: source.game, recording: source.recording, ...links });
      broadcast(source, true);
      timer ??= setTimeout(onTimer, SCENE_EVERY_MS, source);
    },
  );

  api.post(
    "/api/controls",
    {
      schema: {
        operationId: "setControls",
        summary: "Pause, step, pace or seek",
        body: shapes.controls,
        response: { 200: shapes.now },
      },
    },
    async ({ body }) => {
      const source = await open();
      await source.control(body);
      broadcast(source, true);
      return source.now();
    },
  );
}
