import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { Misuse } from "./errors.js";

const LONGEST_WORD = 100;

/** ` Did you mean "x"?`, if one of the known words is near enough to be what was meant. */
export function suggestion(word: string, known: readonly string[]): string {
  if (known.length === 0 || word.length > LONGEST_WORD) return "";
  const nearest = closest(word, [...known]);
  return distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 3)
    ? ` Did you mean "${nearest}"?`
    : "";
}

/** A suggestion if there is one, and otherwise the list of known words. */
export function choices(word: string, known: readonly string[]): string {
  return suggestion(word, known) || (known.length > 0 ? ` Choose from ${[...new Set(known)].join(", ")}.` : "");
}

/**
 * Parses a value with a schema. On a mistake it throws a `Misuse` that names the source, the key and what was expected.
 */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true, error: unknownKey });
  if (result.success) return result.data;
  // A misspelt key also shows as a missing one, and the misspelling is the better clue.
  const { issues } = result.error;
  const issue = (issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]) as z.core.$ZodIssue;
  const key = issue.path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
    .join("")
    .replace(/^\./, "");
  const cause = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  const expected = cause
    .replace(/^(Invalid \w+|Too \w+): /, "")
    .replace(/, received undefined$/, ", and it is missing")
    .replace(/>=|<=/, (sign) => (sign === ">=" ? "at least " : "at most "));
  throw new Misuse(`${source}: ${key && `${key}: `}${expected}${found(issue.input)}`);
}

function unknownKey(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape);
  const [key = ""] = issue.keys;
  return `unknown key ${JSON.stringify(key.slice(0, LONGEST_WORD))}.${suggestion(key, known) || ` The keys here are ${known.join(", ")}.`}`;
}

/** Only a short plain value is echoed. A long one says little, and a URL may hold a password. */
function found(input: unknown): string {
  const short = typeof input === "number" || (typeof input === "string" && input.length <= 20 && !input.includes("@"));
  return short ? ` (found ${typeof input === "string" ? JSON.stringify(input) : input})` : "";
}
