import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a file or folder that ships with the package. */
export function shipped(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const RELEASE: string = JSON.parse(readFileSync(shipped("package.json"), "utf8")).version;

/** A recording of a real run, to watch before a model is installed. */
export const SHIPPED_DAY: string = shipped("exemplars/day.jsonl");
