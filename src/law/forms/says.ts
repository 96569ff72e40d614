import type { SchemaObject } from "ajv";
import { isRefusal, type Judged } from "../verdict.js";
import { closed, strictReader } from "./strict.js";

/** The cap is low enough that a server's grammar ends the line before the token limit can cut it off. */
export const SAYS_SCHEMA: SchemaObject = closed({ says: { type: "string", minLength: 1, maxLength: 140 } });

const read = strictReader<{ says: string }>(closed({ says: { type: "string" } }));

/** Reads `{"says": "…"}`. */
export function readSays(answer: string): Judged<{ words: string }> {
  const written = read(answer);
  return isRefusal(written) ? written : { words: written.value.says };
}
