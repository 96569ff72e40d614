import type { BodyId } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import { type Known, onArrival } from "./checks.js";
import { FORMS, type FormName, type Reading } from "./forms/forms.js";
import { judgeLine } from "./kinds/line.js";
import { judgeReflection, type Statement } from "./kinds/reflection.js";
import type { Law } from "./rules.js";
import { isRefusal, type Judged } from "./verdict.js";

/** What a character can be asked for. */
export type Topic =
  | { kind: "plan" }
  /** `turn` counts from 1, and `after` is the line being answered. */
  | { kind: "line"; hearer: BodyId; turn: number; after?: string }
  | { kind: "reflection" };

export type Kind = Topic["kind"];

/** One character, asked for one thing at one boundary. */
export interface Asking {
  topic: Topic;
  self: BodyId;
  tick: number;
  view: View;
}

/** An answer as it came, with all that its verdict depends on. */
export interface Answered extends Asking {
  answer: string;
  form: FormName;
  grounding: BodyId[];
  /** The memories that came to mind. */
  shown: number[];
}

export type Content = Reading | { words: string } | { statements: Statement[] };

export function judgePlan(
  answer: string,
  form: FormName,
  law: Law,
  cast: readonly Character[],
  known: Known,
): Judged<Reading> {
  const reading = FORMS[form].read(answer, law.verbs, { cast, view: known.view });
  if (isRefusal(reading)) return reading;
  return onArrival(reading.steps, law, known) ?? reading;
}

/** The arrival verdict on an answer of any kind. */
export function judge(answered: Answered, law: Law, cast: readonly Character[]): Judged<Content> {
  const { answer, form, grounding, shown } = answered;
  switch (answered.topic.kind) {
    case "plan":
      return judgePlan(answer, form, law, cast, answered);
    case "line":
      return judgeLine(answer, cast, grounding);
    case "reflection":
      return judgeReflection(answer, cast, grounding, shown);
  }
}
