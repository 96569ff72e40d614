import type { Answered } from "../law/request.js";
import { total } from "../measure/round.js";
import type { Arrival } from "../schedule/plans.js";
import type { Outcome } from "../schedule/scheduler.js";
import type { RequestResult } from "../store/tables/pending.js";
import type { ProposalRow } from "../store/tables/proposal.js";

export function answerIn({
  asking,
  row,
  shown,
}: Pick<RequestResult, "asking" | "shown"> & { row: Pick<ProposalRow, "answer" | "settings" | "grounding"> | null }):
  | Answered
  | undefined {
  if (!asking || !row) return undefined;
  return { ...asking, answer: row.answer, form: row.settings.form, grounding: row.grounding, shown: shown ?? [] };
}

/** An accepted line or reflection is always adopted, and a plan only while it is its villager's newest. */
export function arrivalOf(news: RequestResult): Arrival[] {
  const answered = answerIn(news);
  // A second delivery that failed just as the first was answered brings the same row again.
  if (!answered || news.ending !== "done" || news.row?.failed) return [];
  if (answered.topic.kind === "plan" && !news.current) return [];
  return [{ ...answered, request: news.request }];
}

export function outcomeOf({ request, asking, ending, row, calls }: RequestResult): Outcome {
  return {
    request,
    asking,
    failure: ending === "failed" ? (calls.at(-1)?.message ?? "its job failed in the queue") : undefined,
    refusal: row?.failed ? { failed: row.failed, reason: row.reason ?? "" } : undefined,
    busyMs: total(calls.map(({ busy_ms }) => busy_ms)),
  };
}
