import { Misuse } from "../../base/errors.js";
import { prune as drop, findPrunable } from "../../store/prune.js";
import { readWorld } from "../../store/tables/world.js";
import type { Common } from "../flags.js";
import { bar, megabytes, percent, print, printJson } from "../print.js";
import { openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

interface Flags extends Common {
  before: number;
  yes?: boolean;
  json?: boolean;
}

const LOSS =
  "`ask --at` can make an answered plan's prompt and scores again, while its history is played and the models are the same. " +
  "Those of lines, reflections and failed calls are gone for good.";

export default function prune(flags: Flags): Promise<void> {
  const { before } = flags;
  return visit(flags, async (store, closer) => {
    const { tick } = await readWorld(store);
    if (before > tick) throw new Misuse(`--before ${before} has not happened: the world is at tick ${tick}.`);
    const found = await findPrunable(store.sql, before);
    const say = (words: string): void => (flags.json ? printJson(found) : print(words));
    if (found.calls + found.vectors === 0) return say(`There is nothing to prune before tick ${before}.`);

    const vectors =
      found.vectors > 0 ? `, and ${found.vectors} vectors of embedding models that are no longer used` : "";
    const what = `about ${megabytes(found.bytes)}: the prompts and scores of ${found.calls} calls${vectors}`;
    const terminal = closer.adopt(openTerminal());
    if (!flags.yes) {
      if (!terminal.confirm) throw new Misuse(`this would drop ${what}. ${LOSS} Add --yes to go ahead.`);
      if (!(await terminal.confirm(`${LOSS}\nDrop ${what}?`))) return terminal.log.info("Nothing was dropped.");
    }
    await drop(store, before, (share) => terminal.live(`${bar(share, 30)} ${percent(share)} pruned`));
    terminal.close();
    say(`Dropped ${what}.`);
  });
}
