import { basename, relative } from "node:path";
import type { Common } from "./flags.js";

/** How to start this program from where the user is. */
export function invocation(): string {
  const script = process.argv[1] ?? "";
  if (process.env.npm_command) return "npx firstlight";
  return basename(script) === "firstlight" && !script.includes(".bin")
    ? "firstlight"
    : `node ${typed(relative(".", script))}`;
}

/** A command that works as typed, on the same world and settings as this one. */
export function hint(words: string, { config, data }: Common): string {
  const flags = Object.entries({ config, data }).flatMap(([flag, path]) =>
    path === undefined ? [] : `--${flag} ${typed(path)}`,
  );
  return [invocation(), words, ...flags].join(" ");
}

export function typed(word: string): string {
  if (/^[\w./:@+-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
