import { Fault } from "../../base/errors.js";
import { toldApart } from "../../game/names.js";
import { memoriesById, rowsUpTo, wordsUpTo } from "../../store/queries/recent.js";
import { plantedIn } from "../../store/tables/act.js";
import { readCastAt, readEverybody } from "../../store/tables/cast.js";
import { type Api, notFound } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";

const SHOWN = { rows: 8, lines: 20, thoughts: 10, planted: 10 };

export function villagerRoutes(api: Api, open: () => Promise<PageSource>): void {
  const params = shapes.idInPath;

  api.get(
    "/api/villagers",
    {
      schema: {
        operationId: "listVillagers",
        summary: "Everybody who has ever been in the cast",
        response: { 200: shapes.cast },
      },
    },
    async () => toldApart(await readEverybody((await open()).sql)).map(({ persona: _persona, ...names }) => names),
  );

  api.get(
    "/api/villagers/:id",
    {
      schema: {
        operationId: "getVillager",
        summary: "A villager's latest rows, talk and thoughts",
        params,
        response: { 200: shapes.villager },
      },
    },
    async ({ params: { id } }) => {
      const source = await open();
      const { sql } = source;
      const { tick } = source.now();
      const cast = toldApart(await readCastAt(sql, tick));
      const { name, ledger_name, persona } =
        cast.find((one) => one.id === id) ?? notFound(`${source.game.noun.one} ${id}`);
      const words = await wordsUpTo(sql, ledger_name, tick);
      const talk = words.filter(({ kind }) => kind !== "thought").slice(0, SHOWN.lines);
      const thoughts = words.filter(({ kind }) => kind === "thought").slice(0, SHOWN.thoughts);
      const sources = await memoriesById(
        sql,
        thoughts.flatMap(({ drawn_from }) => drawn_from ?? []),
      );
      const asked = await rowsUpTo(sql, ledger_name, tick, SHOWN.rows);
      return {
        ...{ id, name, ledger_name, persona },
        rows: asked.filter((row) => row.kind === "step" || (source.answeredAt?.(id, row.tick) ?? 0) <= tick),
        talk: talk.reverse().map((line) => ({ ...line, own: line.said_by === null })),
        thoughts: thoughts.map((thought) => ({
          ...thought,
          drawn_from: sources.filter((source) => thought.drawn_from?.includes(source.id)),
        })),
        planted: await plantedIn(sql, id, tick, SHOWN.planted),
      };
    },
  );

  const summary = "Rank a villager's memories against a question";
  api.post(
    "/api/villagers/:id/recall",
    { schema: { operationId: "recall", summary, params, body: shapes.question, response: { 200: shapes.recalled } } },
    async ({ params: { id }, body }, reply) => {
      const { live } = await open();
      if (!live) throw new Fault("a recording has no model to put a question to.");
      const gone = new AbortController();
      reply.raw.once("close", () => gone.abort());
      return live.recall(id, body.question, gone.signal);
    },
  );
}
