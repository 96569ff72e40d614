import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { z } from "zod";
import { Misuse, messageOf } from "../base/errors.js";
import { shipped } from "../base/package.js";
import { checked } from "../base/validate.js";

const LARGEST_FILE = 4 * 1024 * 1024;

/** The user's folder of settings, which needs only what differs from the shipped one. */
export type Folder = string | undefined;

/**
 * Throws if the folder is missing, or holds a file whose name looks like a misspelling of a known one, which would be
 * silently ignored.
 */
export function checkFolder(folder: Folder, known: readonly string[]): void {
  if (folder === undefined) return;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Misuse(`there is no config folder ${folder}. Make one with the init command.`);
  }
  const files = readdirSync(folder);
  // If the correctly named file is there too, a similar name is taken to be a spare copy.
  const absent = known.filter((name) => !files.includes(name));
  for (const file of files.filter((name) => !known.includes(name) && !name.endsWith("~"))) {
    const meant = absent.find((name) => distance(file.toLowerCase(), name) <= 1 || file === `${name}.txt`);
    if (meant) throw new Misuse(`${join(folder, file)} is not a file that Firstlight reads. Did you mean ${meant}?`);
  }
}

/** The path of the user's file of this name, or else of the shipped one, if either is there. */
export function locate(folder: Folder, name: string): string | undefined {
  return [folder ?? [], shipped("configs")]
    .flat()
    .map((place) => join(place, name))
    .find(existsSync);
}

/** Reads a UTF-8 file. Line endings and trailing blanks are normalized, so that prompts do not depend on the editor. */
export function readText(path: string): string {
  if (!existsSync(path)) throw new Misuse(`there is no file ${path}. Check the path.`);
  try {
    if (statSync(path).size > LARGEST_FILE) throw new Error("it is over the limit of 4 MiB");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    if (text.trim() === "") throw new Error("it is empty. Fill it in, or delete it.");
    return text
      .split(/\r\n?|\n/)
      .map((line) => line.trimEnd())
      .join("\n");
  } catch (error) {
    throw new Misuse(
      `${path}: ${error instanceof TypeError ? "it is not UTF-8. Save it as UTF-8." : messageOf(error)}`,
    );
  }
}

/** The shipped file with the user's laid over it, key by key. A list replaces a list. */
export function readConfigFile<Schema extends z.ZodType>(
  folder: Folder,
  name: string,
  schema: Schema,
  complete: (merged: JsonObject) => unknown = (merged) => merged,
): z.output<Schema> {
  const base = shipped(`configs/${name}`);
  const path = locate(folder, name) ?? base;
  const settings = path === base ? readJson(base) : overlay(readJson(base), readJson(path));
  return checked(schema, complete(settings as JsonObject), path);
}

export type JsonObject = Record<string, unknown>;

export function overlay(under: unknown, over: unknown): unknown {
  if (!isObject(under) || !isObject(over)) return over;
  const own = (key: string): unknown => (Object.hasOwn(under, key) ? under[key] : undefined);
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(own(key), value)])),
  };
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with comments and trailing commas. */
export function readJson(path: string): JsonObject {
  const text = readText(path);
  try {
    return settingsIn(text, path);
  } catch (error) {
    throw error instanceof RangeError ? new Misuse(`${path}: its brackets are nested too deeply to read.`) : error;
  }
}

function settingsIn(text: string, path: string): JsonObject {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const mistake = (offset: number, what: string): Misuse => {
    const lines = text.slice(0, offset).split("\n");
    return new Misuse(`${path}: line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${what}`);
  };
  const [error] = errors;
  if (error) {
    const what = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw mistake(
      error.offset,
      `${what} at ${JSON.stringify(text.slice(error.offset, error.offset + Math.min(error.length, 20)))}. Write it as JSON.`,
    );
  }
  if (!tree) return {};
  if (tree.type !== "object") throw mistake(tree.offset, "expected an object, in { }");
  const repeat = repeatedKey(tree);
  if (repeat) throw mistake(repeat.offset, `the key ${JSON.stringify(repeat.value)} comes twice. Keep one.`);
  const { $schema: _editorHelp, ...settings } = getNodeValue(tree);
  return settings;
}

function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of children) {
    const key = type === "object" ? child.children?.[0] : undefined;
    if (key && seen.has(key.value)) return key;
    seen.add(key?.value);
    const deeper = repeatedKey(child);
    if (deeper) return deeper;
  }
  return undefined;
}
