import type { SchemaObject } from "ajv";
import { closed, strictReader } from "../forms/strict.js";
import { isRefusal, type Refusal, refuse } from "../verdict.js";
import { bodiesNamed, notOneLine, quoted, ungrounded } from "../words.js";
import type { Evidence, RequestKind } from "./kind.js";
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

const read = strictReader<Reflection>(
  statements(closed({ text: { type: "string" }, from: { type: "array", items: { type: "integer" } } })),
);

export function reflectionSchema(shown: readonly number[], most: number): SchemaObject {
  // A server rejects an empty enum outright. If no memory was shown, any citation is allowed here and refused by
  // grounding.
  const citation = shown.length > 0 ? { enum: shown } : { type: "integer" };
  const from = { type: "array", items: citation, minItems: 1, maxItems: CITATIONS_OFFERED };
  return statements(closed({ from, text: SENTENCE }), { minItems: 1, maxItems: most });
}

export interface ReflectionTopic {
  kind: "reflection";
}

export interface Reflection {
  statements: Statement[];
}

/** A reflection: statements that a character draws from its memories. Each becomes a memory too. */
export const reflection: RequestKind<ReflectionTopic, Reflection> = {
  urgent: false,
  parse: (answer) => {
    const written = read(answer);
    return isRefusal(written) ? written : written.value;
  },
  check: (content, _asking, evidence) => checkStatements(content.statements, evidence),
  adopt: (content, { self }, { world, weights }) => ({
    memories: content.statements.map(({ text, from }) => ({
      character: self,
      kind: "thought",
      text: `thought: ${quoted(text)}`,
      weight: weights.thought,
      about: bodiesNamed(text, world.cast()),
      drawnFrom: [...new Set(from)],
    })),
  }),
  describe: (content) => `thinks ${content.statements.map(({ text }) => `"${text}"`).join(" ")}`,
};

function checkStatements(all: readonly Statement[], { cast, grounding, shown }: Evidence): Refusal | undefined {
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
  return undefined;
}
