import { basename, join, relative, resolve, sep } from "node:path";
import { shipped } from "../base/package.js";
import { USUAL_DATA } from "../config/environment.js";
import type { Common } from "./flags.js";

/** The folder that the user typed the command in. `npm start` changes the working directory to the top of the clone. */
const whereTheUserIs = (): string => resolve((process.env.npm_command === "start" && process.env.INIT_CWD) || ".");

/** How to start this program from where the user is. */
export function invocation(): string {
  const script = process.argv[1] ?? "";
  // Outside the clone, or the project that installed us, npx would look for a stranger's package of this name.
  const [project = ""] = shipped("").split(`node_modules${sep}`);
  if (process.env.npm_command && join(whereTheUserIs(), sep).startsWith(project)) return "npx firstlight";
  if (basename(script) === "firstlight" && !script.includes(".bin")) return "firstlight";
  return `node ${typed(relative(whereTheUserIs(), script))}`;
}

/** A command that works as typed, on the same world and settings as this one. */
export function hint(words: string, { config, data }: Common): string {
  const here = whereTheUserIs();
  const moved = here !== resolve(".");
  const usual = moved && !process.env.DATABASE_URL?.trim() ? USUAL_DATA : undefined;
  const flags = Object.entries({ config, data: data ?? usual }).flatMap(([flag, path]) =>
    path === undefined ? [] : `--${flag} ${typed(moved ? relative(here, path) || "." : path)}`,
  );
  return [invocation(), words, ...flags].join(" ");
}

export function typed(word: string): string {
  if (/^[\w./:@+-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
