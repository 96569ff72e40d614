import { phrase } from "../../game/phrases.js";
import type { BodyId } from "../../game/verbs.js";
import { nameOf } from "../../game/view.js";
import { readSays } from "../forms/says.js";
import { closed, strictReader } from "../forms/strict.js";
import { isRefusal, type Refusal, refuse } from "../verdict.js";
import { notOneLine, quoted, subjectsOf, ungrounded } from "../words.js";
import type { Evidence, RequestKind } from "./kind.js";

const MOST_STATEMENTS = 3;

export interface Statement {
  text: string;
  /** The memories that it is drawn from. */
  from: number[];
}

const STATEMENT = closed({ text: { type: "string" }, from: { type: "array", items: { type: "integer" } } });
/** In release 0.1.0 the model wrote a list of statements, and cited the memories of each itself. */
const readList = strictReader<Reflection>(closed({ statements: { type: "array", items: STATEMENT } }));

export interface ReflectionTopic {
  kind: "reflection";
  /** Who is thought about. A request of release 0.1.0 has nobody. */
  of?: BodyId;
}

export interface Reflection {
  statements: Statement[];
}

/** A reflection: what a character makes of somebody else, drawn from its memories of them. It becomes a memory too. */
export const reflection: RequestKind<ReflectionTopic, Reflection> = {
  urgent: false,
  parse: (answer, _asking, { form, shown }) => {
    if (form !== "text" && form !== "says") {
      const list = readList(answer);
      return isRefusal(list) ? list : list.value;
    }
    const said = form === "text" ? { words: answer } : readSays(answer);
    return isRefusal(said) ? said : { statements: [{ text: said.words, from: [...shown] }] };
  },
  check: (content, _asking, evidence) => checkStatements(content.statements, evidence),
  adopt: (content, { self, topic: { of } }, { world, weights, phrases }) => ({
    memories: content.statements.map(({ text, from }) => ({
      character: self,
      kind: "thought",
      text:
        (of === undefined ? "thought: " : phrase(phrases, "thought", { other: nameOf(world.cast(), of) })) +
        quoted(text),
      weight: weights.thought,
      about: [...new Set([of ?? [], subjectsOf(text, world.cast())].flat())],
      drawnFrom: [...new Set(from)],
    })),
  }),
  describe: ({ statements }, { topic: { of } }, _verbs, cast) =>
    `thinks${of === undefined ? "" : ` of ${nameOf(cast, of)}`} ${statements.map(({ text }) => `"${text}"`).join(" ")}`,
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
