import { type BodyId, bodiesOf, type Step, type VerbTable } from "../game/verbs.js";
import type { RequestResult } from "../law/request.js";
import type { PlanChanges, PlanState } from "./plans.js";

/** A step that names somebody has begun, or a line has been spoken to them. */
export interface Dealing {
  tick: number;
  request: number;
  doer: BodyId;
  other: BodyId;
  /** Counted from 1. A line has neither a step nor a verb. */
  step?: number;
  verb?: string;
}

/** Those of the boundary that has just made these changes out of these results. */
export function dealingsAt(
  { tick, active }: PlanState,
  { adopted, refusals }: PlanChanges,
  results: readonly RequestResult[],
  verbs: VerbTable,
): Dealing[] {
  // A request that was retried may be among the results twice: once as failed, and once as answered.
  const lines = results.flatMap(({ id: request, asking, adoptable }) => {
    const spoken = adoptable && adopted.includes(request) && !refusals.some((refusal) => refusal.request === request);
    return spoken && asking?.topic.kind === "line"
      ? { tick, request, doer: asking.self, other: asking.topic.hearer }
      : [];
  });
  const begun = active.filter(({ since }) => since === tick);
  const steps = begun.flatMap(({ request, self: doer, steps, index }) => {
    const step = steps[index] as Step;
    const others = [...new Set(bodiesOf(verbs, step))];
    return others.map((other) => ({ tick, request, doer, other, step: index + 1, verb: step.verb }));
  });
  return [...lines, ...steps];
}
