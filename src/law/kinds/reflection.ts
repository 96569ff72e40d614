import type { SchemaObject } from "ajv";
import type { BodyId } from "../../game/verbs.js";
import type { Character } from "../../game/view.js";
import { closed, strictReader } from "../forms/strict.js";
import { isRefusal, type Judged, type Refusal, refuse } from "../verdict.js";
import { notOneLine, ungrounded } from "../words.js";
import { SENTENCE } from "./line.js";

const MOST_STATEMENTS = 3;
const CITATIONS_OFFERED = 2;

export interface Statement {
  text: string;
  /** The memories that it is drawn from. */
  from: number[];
}

const statements = (statement: SchemaObject, caps: object = {}): SchemaObject =>
  closed({ statements: { type: "array", items: statement, ...caps } });

const read = strictReader<{ statements: Statement[] }>(
  statements(closed({ text: { type: "string" }, from: { type: "array", items: { type: "integer" } } })),
);

export function reflectionSchema(shown: readonly number[], most: number): SchemaObject {
  // A server rejects an empty enum outright. With nothing shown, the answer is refused like any other.
  const citation = shown.length > 0 ? { enum: shown } : { type: "integer" };
  const from = { type: "array", items: citation, minItems: 1, maxItems: CITATIONS_OFFERED };
  return statements(closed({ from, text: SENTENCE }), { minItems: 1, maxItems: most });
}

export function judgeReflection(
  answer: string,
  cast: readonly Character[],
  grounding: readonly BodyId[],
  shown: readonly number[],
): Judged<{ statements: Statement[] }> {
  const written = read(answer);
  if (isRefusal(written)) return written;
  const all = written.value.statements;
  if (all.length === 0) return { failed: "shape", reason: "a reflection of no statements" };
  if (all.length > MOST_STATEMENTS) {
    return { failed: "shape", reason: `a reflection of ${all.length} statements, and the cap is ${MOST_STATEMENTS}` };
  }
  const shape = ({ text, from }: Statement): Refusal | undefined =>
    refuse("shape", notOneLine(text) ?? (from.length === 0 ? "no citation" : undefined));
  const grounded = ({ text, from }: Statement): Refusal | undefined => {
    const unseen = from.find((id) => !shown.includes(id));
    if (unseen !== undefined) return refuse("grounding", `it cites memory ${unseen}, which it was not shown`);
    return ungrounded(text, cast, grounding);
  };
  for (const check of [shape, grounded]) {
    for (const [index, statement] of all.entries()) {
      const refusal = check(statement);
      if (refusal) return { ...refusal, reason: `statement ${index + 1}: ${refusal.reason}` };
    }
  }
  return written.value;
}
