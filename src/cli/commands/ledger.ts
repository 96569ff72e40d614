import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { csv } from "../../base/csv.js";
import { printable } from "../../base/printable.js";
import { ledgerPages, newestRows } from "../../store/queries/ledger.js";
import { COLUMNS, type ProposalRow } from "../../store/tables/proposal.js";
import type { Common } from "../flags.js";
import { clipped, table } from "../print.js";
import { findVillager, visit } from "../visit.js";

interface Flags extends Common {
  villager?: string;
  verdict?: string;
  check?: string;
  kind?: string;
  last?: number;
  format: keyof typeof FORMATS;
}

const TABLE_COLUMNS = [
  "id",
  "villager",
  "tick",
  "kind",
  "tokens_in",
  "tokens_out",
  "verdict",
  "failed",
  "reason",
  "answer",
] as const;
const lines = (all: readonly string[]): string => all.map((line) => `${line}\n`).join("");

const FORMATS = {
  table: (rows: ProposalRow[], first: boolean): string => {
    const brief = rows.map((row) => ({
      ...row,
      reason: row.reason && clipped(row.reason, 60),
      answer: clipped(row.answer, 80),
    }));
    return lines(
      table(
        TABLE_COLUMNS,
        brief.map((row) => TABLE_COLUMNS.map((column) => row[column])),
      ).slice(first ? 0 : 1),
    );
  },
  jsonl: (rows: ProposalRow[]): string => lines(rows.map((row) => printable(JSON.stringify(row)))),
  csv: (rows: ProposalRow[], first: boolean): string => {
    const text = csv(rows, COLUMNS, first);
    // A file gets the answers exactly. A terminal gets them with control characters escaped.
    return process.stdout.isTTY ? text.split("\n").map(printable).join("\n") : text;
  },
};

export default function ledger(flags: Flags): Promise<void> {
  return visit(flags, async (store) => {
    const villager = flags.villager === undefined ? undefined : (await findVillager(store, flags.villager)).ledger_name;
    const filter = { villager, verdict: flags.verdict, failed: flags.check, kind: flags.kind };
    const pages = flags.last
      ? [(await newestRows(store.sql, filter, { limit: flags.last })).reverse()]
      : ledgerPages(store.sql, filter);
    async function* text(): AsyncGenerator<string> {
      let first = true;
      for await (const rows of pages) {
        yield FORMATS[flags.format](rows, first);
        first = false;
      }
      if (first) yield FORMATS[flags.format]([], true);
    }
    await pipeline(Readable.from(text()), process.stdout, { end: false }).catch((error) => {
      if (error.code !== "EPIPE") throw error;
    });
  });
}
