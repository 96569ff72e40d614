import { type Character, nameOf } from "../game/view.js";
import { describeStep } from "../law/describe.js";
import { type Answered, judge } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { isRefusal } from "../law/verdict.js";
import type { ProposalRow } from "../store/tables/proposal.js";

export function verdictInWords({ failed, reason }: Pick<ProposalRow, "failed" | "reason">): string {
  return failed ? `refused by ${failed}: ${reason}` : "accepted";
}

/** What an answer comes to, as in "plans go pond, wait (it is hot)". */
export function answerInWords(answered: Answered, law: Law, cast: readonly Character[]): string {
  const { topic, view } = answered;
  const content = judge(answered, law, cast);
  if (isRefusal(content)) return `${topic.kind} ${verdictInWords(content)}`;
  if ("statements" in content) return `thinks ${content.statements.map(({ text }) => `"${text}"`).join(" ")}`;
  if ("words" in content)
    return `tells ${topic.kind === "line" ? nameOf(cast, topic.hearer) : "somebody"} "${content.words}"`;
  const [reason] = content.reasons;
  return `plans ${content.steps.map((step) => describeStep(step, law.verbs, cast, view)).join(", ")}${reason ? ` (${reason})` : ""}`;
}
