import { reportOn } from "../../store/queries/report.js";
import type { Common } from "../flags.js";
import { print, printJson } from "../print.js";
import { details, headline, villagerLines } from "../report-text.js";
import { visit } from "../visit.js";

export default async function report(
  flags: Common & { run?: number; villagers?: boolean; json?: boolean },
): Promise<void> {
  const figures = await visit(flags, (store) => reportOn(store, flags.run));
  if (flags.json) return printJson(figures);
  const blocks = [...details(figures), ...(flags.villagers ? [villagerLines(figures)] : [])];
  print(...headline(figures), ...blocks.flatMap((lines) => ["", ...lines]));
}
