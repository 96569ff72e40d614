import { createInterface } from "node:readline/promises";
import type { Log } from "../base/log.js";
import { printable } from "../base/printable.js";
import { openLog } from "../library/logger.js";
import type { ModelChoice } from "../library/options.js";
import type { Progress } from "../models/source.js";
import type { ModelFlags } from "./flags.js";
import { bar, clipped, megabytes, print } from "./print.js";

const REDRAW_MS = 100;
/** Where the live line cannot be redrawn, as in a log file, it is written this often. */
const LOGGED_EVERY_MS = 15_000;

/** Standard error with one live line at the bottom, which results and logs scroll above. */
export interface Terminal {
  log: Log;
  print(...lines: string[]): void;
  live(line: string): void;
  /** Asks a question of yes or no. Undefined if nobody is there to answer. */
  confirm: ModelChoice["confirm"];
  /** The model flags, with progress and questions wired to this terminal. */
  choice(flags: ModelFlags): ModelChoice;
  close(): void;
}

export function openTerminal(): Terminal {
  const { stderr, stdin } = process;
  let shown = "";
  let drawnAt = performance.now();
  let task = "";

  const draw = (line: string): void => {
    if (!stderr.isTTY) return;
    stderr.cursorTo(0);
    stderr.write(clipped(printable(line), (stderr.columns || 80) - 1));
    stderr.clearLine(1);
  };
  const above = (write: () => void): void => {
    draw("");
    write();
    draw(shown);
  };
  const log = openLog(process.env, (line) => above(() => console.error(line)));
  const live = (line: string): void => {
    if (performance.now() - drawnAt < (stderr.isTTY ? REDRAW_MS : LOGGED_EVERY_MS)) return;
    drawnAt = performance.now();
    shown = line;
    if (stderr.isTTY) draw(line);
    else log.info(line);
  };
  const close = (): void => {
    shown = "";
    draw("");
  };

  const progress = ({ task: next, done = 0, total }: Progress): void => {
    if (next !== task) {
      close();
      log.info(next);
    }
    task = next;
    if (total) live(`${bar(done / total, 30)} ${megabytes(done)} of ${megabytes(total)}`);
  };
  const ask = async (question: string): Promise<boolean> => {
    const lines = createInterface({ input: stdin, output: stderr, terminal: false });
    return /^y/i.test(await lines.question(`${printable(question)} [y/N] `).finally(() => lines.close()));
  };
  const confirm = stdin.isTTY && stderr.isTTY ? ask : undefined;

  return {
    log,
    print: (...lines) => above(() => print(...lines)),
    live,
    confirm,
    choice: ({ engine, model, embedModel, pull, deadline }) => ({
      engine,
      model,
      embedModel,
      pull,
      deadlineMs: deadline,
      progress,
      confirm,
    }),
    close,
  };
}

/** Aborted by the first Ctrl-C or request to terminate. A later one ends the process as it stands. */
export function interruption(): AbortSignal {
  const stop = new AbortController();
  let firstAt = Infinity;
  const heard = (): void => {
    // npm passes on a signal that the terminal has already sent to all of us.
    if (performance.now() - firstAt > 500) process.exit(130);
    firstAt = Math.min(firstAt, performance.now());
    stop.abort();
  };
  process.on("SIGINT", heard).on("SIGTERM", heard);
  return stop.signal;
}
