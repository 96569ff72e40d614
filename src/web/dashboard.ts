import files from "@fastify/static";
import { closingOnFailure, openCloser } from "../base/closer.js";
import { shipped } from "../base/package.js";
import { within } from "../base/wait.js";
import type { ListenOptions } from "./listen.js";
import { bullBoardRoutes } from "./routes/bull-board.js";
import { failureRoutes } from "./routes/failures.js";
import { ledgerRoutes } from "./routes/ledger.js";
import { metricRoutes } from "./routes/metrics.js";
import { type Links, nowRoutes } from "./routes/now.js";
import { outsideRoutes } from "./routes/outside.js";
import { queueRoutes } from "./routes/queue.js";
import { societyRoutes } from "./routes/society.js";
import { timelineRoutes } from "./routes/timeline.js";
import { villagerRoutes } from "./routes/villagers.js";
import { type Api, openServer, type Page, type Routes } from "./server.js";
import type { PageSource } from "./source.js";

/** How long closing waits for a recorded day that is still being opened. */
const CLOSING_MS = 700;

export interface DashboardOptions extends ListenOptions {
  /** Adds routes of your own, behind the same guards and in the same OpenAPI description. */
  routes?: Routes;
  /** A recording to offer at `day/` when there is no model. It is opened on the first visit. */
  day?: () => Promise<PageSource>;
}

/** Serves a source, and closes it with the page. */
export function openDashboard(source: PageSource, options: DashboardOptions): Promise<Page> {
  const { day, routes } = options;
  const closer = openCloser();
  closer.adopt(source);
  let openedDay: Promise<PageSource> | undefined;
  closer.defer(
    () =>
      openedDay &&
      within(
        CLOSING_MS,
        openedDay.then((opened) => opened.close()).catch(() => {}),
      ),
  );

  const mainRoutes = async (api: Api): Promise<void> => {
    await pageRoutes(api, async () => source, { day: day !== undefined, nested: false });
    metricRoutes(api, source);
    if (source.live) await bullBoardRoutes(api, source.live.queue, source.sql);
  };
  const dayRoutes = async (api: Api): Promise<void> => {
    if (!day) return;
    api.addHook("onRoute", (route) => {
      route.schema = { ...route.schema, hide: true };
    });
    const open = (): Promise<PageSource> => (openedDay ??= day());
    // The page's links are relative, so they need the slash.
    api.get("/day", (_, reply) => reply.redirect("day/"));
    await api.register((scope: Api) => pageRoutes(scope, open, { day: false, nested: true }), { prefix: "/day" });
  };

  return closingOnFailure(closer, async () => {
    const { address } = closer.adopt(await openServer(options, [mainRoutes, dayRoutes, ...(routes ? [routes] : [])]));
    return { address, close: closer.close };
  });
}

/** The page and all that it asks for. Its links are relative, so it works under any prefix. */
async function pageRoutes(api: Api, open: () => Promise<PageSource>, links: Links): Promise<void> {
  await api.register(async (scope) => scope.register(files, { root: shipped("dist/page"), decorateReply: false }));
  nowRoutes(api, open, links);
  timelineRoutes(api, open);
  villagerRoutes(api, open);
  outsideRoutes(api, open);
  societyRoutes(api, open);
  ledgerRoutes(api, open);
  failureRoutes(api, open);
  queueRoutes(api, open);
}
