import files from "@fastify/static";
import { closingOnFailure, openCloser } from "../base/closer.js";
import { shipped } from "../base/package.js";
import { within } from "../base/wait.js";
import type { Listening } from "./address.js";
import { boardRoutes } from "./routes/board.js";
import { failureRoutes } from "./routes/failures.js";
import { ledgerRoutes } from "./routes/ledger.js";
import { metricRoutes } from "./routes/metrics.js";
import { nowRoutes } from "./routes/now.js";
import { timelineRoutes } from "./routes/timeline.js";
import { villagerRoutes } from "./routes/villagers.js";
import { type Api, openServer, type Page, type Routes } from "./server.js";
import type { Subject } from "./subject.js";

/** A day that is still being opened is not waited for longer than this. */
const CLOSING_MS = 700;

export interface DashboardOptions extends Listening {
  /** Adds routes of your own, behind the same guards and in the same OpenAPI description. */
  routes?: Routes;
  /** A recording to offer at `day/` when there is no model. It is opened on the first visit. */
  day?: () => Promise<Subject>;
}

/** Serves a subject, and closes it with the page. */
export function openDashboard(subject: Subject, options: DashboardOptions): Promise<Page> {
  const { day, routes } = options;
  const closer = openCloser();
  closer.adopt(subject);
  let opening: Promise<Subject> | undefined;
  closer.defer(
    () =>
      opening &&
      within(
        CLOSING_MS,
        opening.then((opened) => opened.close()).catch(() => {}),
      ),
  );

  const ours = async (api: Api): Promise<void> => {
    await pageRoutes(api, async () => subject, day !== undefined);
    metricRoutes(api, subject);
    if (subject.live) await boardRoutes(api, subject.live.queue);
  };
  const ofTheDay = async (api: Api): Promise<void> => {
    if (!day) return;
    api.addHook("onRoute", (route) => {
      route.schema = { ...route.schema, hide: true };
    });
    await api.register((scope: Api) => pageRoutes(scope, () => (opening ??= day()), false), { prefix: "/day" });
  };

  return closingOnFailure(closer, async () => {
    const { address } = closer.adopt(await openServer(options, [ours, ofTheDay, ...(routes ? [routes] : [])]));
    return { address, close: closer.close };
  });
}

/** The page and all that it asks for. Its links are relative, so it works under any prefix. */
async function pageRoutes(api: Api, open: () => Promise<Subject>, day: boolean): Promise<void> {
  await api.register(async (scope) => scope.register(files, { root: shipped("dist/page"), decorateReply: false }));
  nowRoutes(api, open, day);
  timelineRoutes(api, open);
  villagerRoutes(api, open);
  ledgerRoutes(api, open);
  failureRoutes(api, open);
}
