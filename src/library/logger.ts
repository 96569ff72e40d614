import pino from "pino";
import type { Log } from "../base/log.js";
import { printable } from "../base/printable.js";
import type { Environment } from "../config/environment.js";

/** Plain lines, or pino's JSON with FIRSTLIGHT_LOG=json. */
export function openLog(env: Environment, write: (line: string) => void = (line) => console.error(line)): Log {
  const say = (line: string): void => write(printable(line));
  if (env.FIRSTLIGHT_LOG !== "json") return { info: say, warn: say };
  return pino({}, { write: (entry) => say(entry.trimEnd()) });
}
