import { Fault } from "../../base/errors.js";
import type { Api } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";

/** What a person can do to a character from the page. Each is recorded, and replays. */
export function outsideRoutes(api: Api, open: () => Promise<PageSource>): void {
  const params = shapes.idInPath;
  const live = async (): Promise<NonNullable<PageSource["live"]>> => {
    const source = await open();
    if (!source.live) throw new Fault("a recording cannot be changed.");
    return source.live;
  };

  api.post(
    "/api/villagers/:id/talk",
    {
      schema: {
        operationId: "talk",
        summary: "Say something to a villager as a visitor, and wait for the reply",
        params,
        body: shapes.words,
        response: { 200: shapes.answered },
      },
    },
    async ({ params: { id }, body }) => (await live()).talk(id, body.words),
  );

  api.post(
    "/api/villagers/:id/tell",
    {
      schema: {
        operationId: "tell",
        summary: "Plant a memory in a villager, at the next tick",
        params,
        body: shapes.toTell,
        response: { 202: shapes.told },
      },
    },
    async ({ params: { id }, body }, reply) => {
      const told = await (await live()).tell({ ...body, character: id });
      return reply.code(202).send(told);
    },
  );
}
