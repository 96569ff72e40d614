import type { BodyId, Step } from "../game/verbs.js";
import { bodiesOf, spanOf } from "../game/verbs.js";
import { VISITOR, type View } from "../game/view.js";
import type { Happened, NewMemory, Order, World } from "../game/world.js";
import type { HeldPlan } from "../law/checks.js";
import { whenDue } from "../law/checks.js";
import type { Spoken } from "../law/kinds/kind.js";
import { earshotOf, memoriesOf } from "../law/kinds/line.js";
import type { RequestResult } from "../law/request.js";
import { definitionOf } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { Refusal } from "../law/verdict.js";
import { isRefusal } from "../law/verdict.js";
import type { ScheduleSettings } from "./settings.js";

/** A plan that is being carried out. Its keys are part of the state hash, so renaming one breaks old replays. */
export interface ActivePlan extends HeldPlan {
  request: number;
  /** The current step, counting from 0. */
  index: number;
  /** The tick at which that step began. */
  since: number;
}

/** The planner's part of the state that replays. */
export interface PlanState {
  tick: number;
  /** How many memories there have been. The next one's id is one more. */
  memories: number;
  active: ActivePlan[];
}

/** An accepted answer that was refused when it fell due. */
export interface LateRefusal extends Refusal {
  request: number;
  self: BodyId;
  tick: number;
  /** The refused step of a plan, counting from 0. */
  index: number;
  step?: Step;
  /** The view that the step was planned from. */
  view?: View;
}

export interface NumberedMemory extends NewMemory {
  id: number;
  tick: number;
}

/** What one boundary did to the plans. */
export interface PlanChanges {
  /** The ids of the requests whose answers were adopted. */
  adopted: number[];
  memories: NumberedMemory[];
  refusals: LateRefusal[];
  spoken: Spoken[];
  orders: Order[];
}

export function emptyPlanState(): PlanState {
  return { tick: 0, memories: 0, active: [] };
}

/** Moves every plan on to this tick, adopts the answers that have arrived, and checks each step that falls due. */
export function advancePlans(
  state: PlanState,
  world: World,
  { law, weights, phrases }: ScheduleSettings,
  happened: Happened,
  results: readonly RequestResult[],
): PlanChanges {
  const { tick = state.tick + 1 } = happened;
  state.tick = tick;
  const now = { tick, world, law, weights, phrases };
  const present = new Set(world.cast().map(({ id }) => id));
  const changes: PlanChanges = { adopted: [], memories: [], refusals: [], spoken: [], orders: [] };
  const remember = (memories: readonly NewMemory[] = []): void => {
    for (const memory of memories) changes.memories.push({ ...memory, id: ++state.memories, tick });
  };

  remember(happened.memories);
  for (const said of happened.said ?? []) {
    // A visitor has no place in the world, and so speaks from beside the hearer.
    const from = said.speaker === VISITOR ? said.hearer : said.speaker;
    if (!present.has(from) || !present.has(said.hearer)) continue;
    remember(memoriesOf(said, [...new Set([said.hearer, ...earshotOf(world, from)])], now));
  }
  state.active = state.active.filter((plan) => present.has(plan.self) && advance(plan, tick, happened, law));

  for (const { id: request, asking, row, content, adoptable } of results) {
    if (!adoptable || !asking || !row || !content || !present.has(asking.self)) continue;
    const { self, view, tick: askedAt } = asking;
    changes.adopted.push(request);
    const effect = definitionOf(asking).adopt(content, asking, now);
    if (isRefusal(effect)) {
      changes.refusals.push({ ...effect, request, self, tick, index: 0 });
      continue;
    }
    const { steps, memories, spoken } = effect;
    remember(memories);
    if (spoken) changes.spoken.push(spoken);
    if (steps) {
      const plan = { request, self, view, grounding: row.grounding, askedAt, steps, index: 0, since: tick };
      state.active = [...state.active.filter((other) => other.self !== self), plan];
    }
  }

  state.active = state.active.filter((plan) => {
    const { request, self, index, steps, since, view } = plan;
    const refusal = namesAbsentee(plan, law, present) ?? (since === tick && whenDue(plan, index, tick, law, world));
    if (refusal) changes.refusals.push({ ...refusal, request, self, tick, index, step: steps[index], view });
    return !refusal;
  });
  return { ...changes, orders: ordersOf(state) };
}

/** What each character on a plan is to do in the coming tick. */
export function ordersOf({ active, tick }: PlanState): Order[] {
  return active.map(({ self, steps, index, since }) => ({
    character: self,
    step: steps[index] as Step,
    elapsed: tick - since,
  }));
}

/** The tick at which this plan runs out, if every step takes its whole span. */
export function endOf({ since, steps, index }: ActivePlan, law: Law): number {
  return since + spanOf(law.verbs, steps.slice(index));
}

/** Checked at every boundary, so that a game is never handed a step that names somebody who has left it. */
function namesAbsentee(
  { steps, index }: ActivePlan,
  { verbs }: Law,
  present: ReadonlySet<BodyId>,
): Refusal | undefined {
  const gone = bodiesOf(verbs, steps[index] as Step).find((body) => !present.has(body));
  return gone === undefined ? undefined : { failed: "reach", reason: `step ${index + 1}: body ${gone} has left` };
}

/** Moves to the next step if the current one is over. Returns whether any of the plan is left. */
function advance(plan: ActivePlan, tick: number, { ended, interrupted }: Happened, law: Law): boolean {
  const how = ended?.find(({ character }) => character === plan.self)?.how;
  if (how === "failed" || interrupted?.includes(plan.self)) return false;
  const span = spanOf(law.verbs, plan.steps.slice(plan.index, plan.index + 1));
  if (how === "done" || tick - plan.since >= span) {
    plan.index++;
    plan.since = tick;
  }
  return plan.index < plan.steps.length;
}
