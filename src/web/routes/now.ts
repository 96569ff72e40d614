import { installHint } from "../../models/ollama/install.js";
import { openAudience } from "../audience.js";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { Subject } from "../subject.js";

/** The page draws the moments between two scenes by itself. */
const SCENE_EVERY_MS = 200;
const SCENES_FOR_EACH_NOW = 5;

/** How things stand, once or as a stream, and the controls. `day` says whether a recorded day is on offer. */
export function nowRoutes(api: Api, open: () => Promise<Subject>, day: boolean): void {
  const audience = openAudience();
  let timer: NodeJS.Timeout | undefined;
  let beats = 0;

  const broadcast = (subject: Subject, withNow: boolean): void => {
    if (audience.size === 0) return;
    if (withNow) audience.send("now", subject.now());
    const scene = subject.map?.scene();
    if (scene) audience.send("scene", { ...scene, lines: subject.chronicle.linesAt(scene.tick) });
  };
  const beat = (subject: Subject): void => {
    broadcast(subject, ++beats % SCENES_FOR_EACH_NOW === 0);
    timer = audience.size > 0 ? setTimeout(beat, SCENE_EVERY_MS, subject) : undefined;
  };
  api.addHook("preClose", async () => {
    clearTimeout(timer);
    audience.close();
  });

  api.get("/api/now", { schema: { summary: "How the run stands", response: { 200: shapes.now } } }, async () =>
    (await open()).now(),
  );

  const description = "`hello` once, then `now` (as /api/now) and `scene` (the map) whenever they have changed.";
  api.get(
    "/api/events",
    { exposeHeadRoute: false, schema: { summary: "Server-sent events", description } },
    async (_, reply) => {
      const subject = await open();
      const { raw } = reply.hijack();
      if (raw.destroyed) return;
      raw.writeHead(200, {
        "content-type": "text/event-stream",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      });
      const terrain = subject.map?.terrain() ?? null;
      audience.join(raw, { terrain, recording: subject.recording, install: installHint(process.platform), day });
      broadcast(subject, true);
      timer ??= setTimeout(beat, SCENE_EVERY_MS, subject);
    },
  );

  api.post(
    "/api/controls",
    { schema: { summary: "Pause, step, pace or seek", body: shapes.controls, response: { 200: shapes.now } } },
    async ({ body }) => {
      const subject = await open();
      await subject.control(body);
      broadcast(subject, true);
      return subject.now();
    },
  );
}
