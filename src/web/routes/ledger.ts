import { Readable } from "node:stream";
import { z } from "zod";
import { csv } from "../../base/csv.js";
import { CHECKS } from "../../law/verdict.js";
import { total } from "../../measure/round.js";
import { ledgerPages, newestRows, type Range } from "../../store/queries/ledger.js";
import { countVerdicts, ROWS_COUNTED, type VerdictCount } from "../../store/queries/recent.js";
import { readRow } from "../../store/queries/row-detail.js";
import { COLUMNS, type ProposalRow } from "../../store/tables/proposal.js";
import { type Api, notFound } from "../server.js";
import * as shapes from "../shapes.js";
import type { PageSource } from "../source.js";
import { storyOf } from "../story.js";

const MOST_REASONS = 8;

const FORMATS = {
  csv: {
    type: "text/csv",
    head: csv([], COLUMNS, true),
    text: (rows: ProposalRow[]): string => csv(rows, COLUMNS, false),
  },
  jsonl: {
    type: "application/jsonl",
    head: "",
    text: (rows: ProposalRow[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
  },
};

const paged = shapes.ledgerFilter.extend({
  before: z.coerce.number().int().min(1).optional().describe("Only rows with a lower id"),
  after: z.coerce.number().int().min(0).optional().describe("The page just above this id. It overrides `before`"),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});
const exported = shapes.ledgerFilter.extend({ format: z.enum(["csv", "jsonl"]).default("csv") });

export function ledgerRoutes(api: Api, open: () => Promise<PageSource>): void {
  api.get(
    "/api/ledger",
    {
      schema: {
        operationId: "listRows",
        summary: "A page of the ledger, newest first",
        querystring: paged,
        response: { 200: shapes.ledgerPage },
      },
    },
    async ({ query: { before, after, limit, ...filter } }) => {
      const { sql } = await open();
      const rows = await newestRows(sql, filter, after === undefined ? { before, limit } : { after, limit });
      const [newest, oldest] = [rows[0]?.id, rows.at(-1)?.id];
      const hasRows = async (range: Omit<Range, "limit">): Promise<boolean> =>
        (await newestRows(sql, filter, { ...range, limit: 1 })).length > 0;
      return {
        rows,
        next: oldest && (await hasRows({ before: oldest })) ? oldest : null,
        previous: newest && (await hasRows({ after: newest })) ? newest : null,
      };
    },
  );

  api.get(
    "/api/ledger/:id",
    {
      schema: {
        operationId: "getRow",
        summary: "A row, with its prompt, recall and leading options",
        params: shapes.idInPath,
        response: { 200: shapes.story },
      },
    },
    async ({ params: { id } }) => {
      const { sql } = await open();
      return storyOf(sql, (await readRow(sql, id)) ?? notFound(`row ${id}`));
    },
  );

  api.get(
    "/api/ledger/export",
    {
      schema: {
        operationId: "exportRows",
        summary: "Every row that passes the filter, oldest first, as CSV or JSON Lines",
        querystring: exported,
      },
    },
    async ({ query: { format, ...filter } }, reply) => {
      const { sql } = await open();
      const { type, head, text } = FORMATS[format];
      async function* chunks(): AsyncGenerator<string> {
        yield head;
        for await (const rows of ledgerPages(sql, filter)) yield text(rows);
      }
      reply.type(`${type}; charset=utf-8`).header("content-disposition", `attachment; filename="ledger.${format}"`);
      return Readable.from(chunks(), { objectMode: false });
    },
  );

  const summary = `Refusals by check and by reason, in the newest ${ROWS_COUNTED} rows that pass the filter`;
  api.get(
    "/api/refusals",
    {
      schema: {
        operationId: "countRefusals",
        summary,
        querystring: shapes.ledgerFilter,
        response: { 200: shapes.refusals },
      },
    },
    async ({ query }) => {
      const counts = await countVerdicts((await open()).sql, query);
      const sum = (some: VerdictCount[]): number => total(some.map(({ rows }) => rows));
      return {
        rows: sum(counts),
        checks: CHECKS.map((check) => ({ check, rows: sum(counts.filter(({ failed }) => failed === check)) })),
        reasons: counts
          .flatMap(({ failed, reason, rows }) => (failed ? { check: failed, reason: reason ?? "", rows } : []))
          .slice(0, MOST_REASONS),
      };
    },
  );
}
