import type { SchemaObject } from "ajv";
import type { BodyId } from "../../game/verbs.js";
import type { Character } from "../../game/view.js";
import { lateness } from "../checks.js";
import { closed, strictReader } from "../forms/strict.js";
import type { Law } from "../rules.js";
import { isRefusal, type Judged, type Refusal, refuse } from "../verdict.js";
import { notOneLine, ungrounded } from "../words.js";

const read = strictReader<{ says: string }>(closed({ says: { type: "string" } }));

/** One sentence, which the grammar ends before the cap does. */
export const SENTENCE: SchemaObject = { type: "string", pattern: '^[^"\\\\.!?\\x00-\\x1f]{8,100}[.!?]$' };

export const LINE_SCHEMA: SchemaObject = closed({ says: SENTENCE });

export function judgeLine(
  answer: string,
  cast: readonly Character[],
  grounding: readonly BodyId[],
): Judged<{ words: string }> {
  const written = read(answer);
  if (isRefusal(written)) return written;
  const words = written.value.says;
  return refuse("shape", notOneLine(words)) ?? ungrounded(words, cast, grounding) ?? { words };
}

/** Reach and freshness, when an accepted line is about to be spoken. */
export function whenSpoken(
  hearer: Pick<Character, "id" | "name">,
  earshot: readonly BodyId[],
  age: number,
  law: Law,
): Refusal | undefined {
  if (!earshot.includes(hearer.id)) return refuse("reach", `${hearer.name} is out of earshot`);
  return refuse("freshness", lateness(age, law));
}
