import { Fault } from "../../base/errors.js";
import { sendAgain } from "../../jobs/client.js";
import { latestFailures } from "../../store/queries/recent.js";
import { type FailedRequest, failedRequests } from "../../store/tables/call.js";
import { rowOfRequest } from "../../store/tables/proposal.js";
import { type Api, notFound } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";

export function failureRoutes(api: Api, open: () => Promise<PageSource>): void {
  const response = { 202: shapes.retrying };

  api.get(
    "/api/failures",
    {
      schema: {
        operationId: "listFailures",
        summary: "Requests whose calls all failed, newest first",
        response: { 200: shapes.failures },
      },
    },
    async () => latestFailures((await open()).sql),
  );

  api.post(
    "/api/failures/retry",
    { schema: { operationId: "retryAll", summary: "Send them all again", response } },
    async (_, reply) => {
      const source = await open();
      return reply.code(202).send(await retry(source, await latestFailures(source.sql)));
    },
  );

  api.post(
    "/api/failures/:id/retry",
    { schema: { operationId: "retryOne", summary: "Send one again", params: shapes.idInPath, response } },
    async ({ params: { id } }, reply) => {
      const source = await open();
      const row = await rowOfRequest(source.sql, id);
      if (row) throw new Fault(`request ${id} has been answered already, in row ${row.id}.`);
      const [failed = notFound(`failed request ${id}`)] = await failedRequests(source.sql, [id]);
      return reply.code(202).send(await retry(source, [failed]));
    },
  );
}

async function retry({ sql, live }: PageSource, failed: FailedRequest[]): Promise<{ requests: number[] }> {
  if (!live) throw new Fault("a recording has no queue, so nothing in it can be sent again.");
  const requests = failed.map(({ request }) => request).reverse();
  for (const request of requests) await sendAgain(sql, live.queue, request);
  return { requests };
}
