import type { BodyId, VerbTable } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { Plan } from "./forms/object.js";
import type { AskingFor, Evidence, RequestKind } from "./kinds/kind.js";
import type { Line, LineTopic } from "./kinds/line.js";
import { line } from "./kinds/line.js";
import type { PlanTopic } from "./kinds/plan.js";
import { plan } from "./kinds/plan.js";
import type { Reflection, ReflectionTopic } from "./kinds/reflection.js";
import { reflection } from "./kinds/reflection.js";
import type { Refusal, Verdict } from "./verdict.js";
import { describeVerdict, isRefusal } from "./verdict.js";

/** What a character can be asked for. Each has its file in `kinds/`. */
export type Topic = (PlanTopic | LineTopic | ReflectionTopic) & {
  /** The character's goal as it was asked. A game may change that at every tick, so it is stored here and not with the cast. */
  goal?: string;
};

/** A parsed answer. */
export type Content = Plan | Line | Reflection;

export type Kind = Topic["kind"];

export type Asking = AskingFor<Topic>;

/** One job for a worker. */
export interface Request {
  id: number;
  run: number;
  tick: number;
  /** Null in a request of kind `embed`, which is for no character: it embeds every memory that has no vector yet. */
  asking: Asking | null;
}

/** `lapsed` means that the request went stale in the queue and was never sent. */
export type Ending = "done" | "failed" | "lapsed";

/** A request that has ended, as the boundary receives it. */
export interface RequestResult extends Request {
  ending: Ending;
  /** Its ledger row, if the model answered. */
  row: (Verdict & { grounding: BodyId[] }) | null;
  /** The answer as the worker parsed it. Null if there is none, or if it did not parse. */
  content: Content | null;
  /** The answer was accepted and, if it is a plan, no newer one has been. */
  adoptable: boolean;
  calls: { busy_ms: number; message: string | null }[];
}

export interface Judgement {
  /** Kept when a check refuses it too, so that it can be checked again under another law. */
  content: Content | null;
  refusal?: Refusal;
}

const KINDS = { plan, line, reflection } satisfies Record<Kind, unknown>;

export function definitionOf({ topic }: Asking): RequestKind<Topic, Content> {
  return KINDS[topic.kind];
}

export function kindOf({ asking }: Pick<Request, "asking">): Kind | "embed" {
  return asking?.topic.kind ?? "embed";
}

/** The stored cast, in which the character who is asked has its goal. */
export function withGoal(cast: readonly Character[], { self, topic: { goal } }: Asking): Character[] {
  return cast.map((character) => (character.id === self ? { ...character, goal } : character));
}

/** Parses an answer and runs the arrival checks on it. The worker does this once, and stores the outcome. */
export function judge(answer: string, asking: Asking, evidence: Evidence): Judgement {
  const { parse, check } = definitionOf(asking);
  const content = parse(answer, asking, evidence);
  return isRefusal(content)
    ? { content: null, refusal: content }
    : { content, refusal: check(content, asking, evidence) };
}

/** Why the request brought no answer, if it failed. */
export function failureOf({ ending, calls }: RequestResult): string | undefined {
  return ending === "failed" ? (calls.at(-1)?.message ?? "its job failed in the queue") : undefined;
}

/** A ledger row for a person to read, such as "plans craft ring, gather" or "plan refused by shape: no steps". */
export function describeRow(
  row: Verdict & { kind: string },
  { asking, content }: Pick<RequestResult, "asking" | "content">,
  verbs: VerbTable,
  cast: readonly Character[],
): string {
  if (row.failed || !asking || !content) return `${row.kind} ${describeVerdict(row)}`;
  return definitionOf(asking).describe(content, asking, verbs, cast);
}
