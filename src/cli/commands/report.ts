import { reportOn } from "../../store/queries/report.js";
import type { Common } from "../flags.js";
import { checkWritable } from "../html/document.js";
import { writeReport } from "../html/report.js";
import { print, printJson, table } from "../print.js";
import { details, headline, villagerTable } from "../report-text.js";
import { visit } from "../visit.js";

interface Flags extends Common {
  run?: number;
  villagers?: boolean;
  html?: string;
  json?: boolean;
}

export default async function report(flags: Flags): Promise<void> {
  checkWritable(flags.html);
  const figures = await visit(flags, async (store) => {
    const found = await reportOn(store, flags.run);
    if (flags.html) await writeReport(flags.html, found, store);
    return found;
  });
  if (flags.json) return printJson(figures);
  const blocks = [...details(figures), ...(flags.villagers ? [table(...villagerTable(figures))] : [])];
  print(...headline(figures), ...blocks.flatMap((lines) => ["", ...lines]));
}
