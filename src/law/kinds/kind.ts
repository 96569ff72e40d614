import type { Phrases } from "../../game/phrases.js";
import type { BodyId, Step, VerbTable } from "../../game/verbs.js";
import type { Character, View } from "../../game/view.js";
import type { NewMemory, Said, World } from "../../game/world.js";
import type { Law } from "../rules.js";
import type { Judged, Refusal } from "../verdict.js";

/**
 * How an answer is written. A plan is an `object`. Talk is bare `text`, or `says`, which is `{"says": "…"}`.
 * Release 0.1.0 also wrote `terse`, and gave the rows of its talk the form of its plans.
 */
export type FormName = "object" | "text" | "says" | "terse";

/** One character, asked for one thing at one boundary. */
export interface AskingFor<Topic> {
  topic: Topic;
  self: BodyId;
  tick: number;
  view: View;
}

/** What an answer is parsed with. */
export interface Vocabulary {
  law: Law;
  /** Everybody who had joined the world by the time of the request, whether or not they have left since. */
  cast: readonly Character[];
  form: FormName;
  /** The ids of the memories that were in the prompt. */
  shown: readonly number[];
}

/** What a parsed answer is checked against. */
export interface Evidence extends Vocabulary {
  grounding: readonly BodyId[];
  /** The tick at which the character's newest accepted plan was asked for. */
  newestPlanAt?: number;
}

/** The weights of the memories that speech and reflection create. */
export interface TalkWeights {
  said: number;
  heard: number;
  overheard: number;
  thought: number;
}

/** The boundary at which an accepted answer is adopted. */
export interface Adopting {
  tick: number;
  world: World;
  law: Law;
  weights: TalkWeights;
  phrases?: Phrases;
}

export interface Spoken extends Said {
  turn: number;
  /** The hearer speaks for themselves, so the model is not asked to go on. */
  toPlayer?: boolean;
  /** The visitor's words that it replies to. */
  after?: string;
}

/** What adopting an answer does. */
export interface Effect {
  /** The character's new plan. */
  steps?: readonly Step[];
  memories?: readonly NewMemory[];
  spoken?: Spoken;
}

/** One kind of request, from the model's text to its effect. The worker parses and checks, and the boundary adopts. */
export interface RequestKind<Topic, Content extends object> {
  /** Its job goes to the front of the queue. */
  urgent: boolean;
  parse(answer: string, asking: AskingFor<Topic>, vocabulary: Vocabulary): Judged<Content>;
  check(content: Content, asking: AskingFor<Topic>, evidence: Evidence): Refusal | undefined;
  adopt(content: Content, asking: AskingFor<Topic>, at: Adopting): Judged<Effect>;
  /** What follows the character's name in a log line. */
  describe(content: Content, asking: AskingFor<Topic>, verbs: VerbTable, cast: readonly Character[]): string;
}
