import { Misuse } from "../../base/errors.js";
import { societyOf } from "../../store/queries/society.js";
import { newestRun } from "../../store/tables/run.js";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";

/** The embedded store has one session for everybody, so the page reads only this many of a span's newest dealings. */
const DEALINGS_READ = 20_000;

export function societyRoutes(api: Api, open: () => Promise<PageSource>): void {
  api.get(
    "/api/society",
    {
      schema: {
        operationId: "getSociety",
        summary: "Who did what to whom, in a span of ticks",
        querystring: shapes.societyFilter,
        response: { 200: shapes.society },
      },
    },
    async ({ query: { to = Infinity, ...filter } }) => {
      if (filter.from > to)
        throw new Misuse(`the span begins at tick ${filter.from}, which is after its end at ${to}.`);
      const { sql, now } = await open();
      return societyOf(sql, await newestRun(sql), { ...filter, to: Math.min(to, now().tick) }, DEALINGS_READ);
    },
  );
}
