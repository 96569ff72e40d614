import { createBullBoard } from "@bull-board/api";
import { FastifyAdapter } from "@bull-board/fastify";
import type { JobQueue } from "../../jobs/queue.js";
import type { Sql } from "../../store/sql.js";
import { BoardAdapter } from "../board-adapter.js";
import type { Api } from "../server.js";

const BASE = "/board";
/** bull-board's page links to a font service. The link is removed, since the page fetches nothing from outside. */
const OUTSIDE_LINK = /<link href="https:[^>]*>/g;

/** bull-board, on whichever back end the queue has. */
export async function bullBoardRoutes(api: Api, queue: JobQueue, sql: Sql): Promise<void> {
  const serverAdapter = new FastifyAdapter().setBasePath(BASE);
  createBullBoard({
    queues: [new BoardAdapter(queue, sql)],
    serverAdapter,
    options: { uiConfig: { boardTitle: "Firstlight", hideRedisDetails: true } },
  });
  await api.register(async (scope) => {
    scope.addHook("onRoute", (route) => {
      route.schema = { ...route.schema, hide: true };
    });
    scope.addHook("onSend", async (_, reply, body) =>
      typeof body === "string" && String(reply.getHeader("content-type")).startsWith("text/html")
        ? body.replace(OUTSIDE_LINK, "")
        : body,
    );
    await scope.register(serverAdapter.registerPlugin(), { prefix: BASE });
  });
}
