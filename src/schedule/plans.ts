import { type BodyId, bodiesOf, type Step, spanOf } from "../game/verbs.js";
import type { Happened, NewMemory, Order, World } from "../game/world.js";
import { type HeldPlan, whenDue } from "../law/checks.js";
import { type Answered, judge } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { isRefusal, type Refusal } from "../law/verdict.js";
import { reflect, type Spoken, speak, type WordWeights } from "./talk.js";

/** Where one plan has got to. */
export interface ActivePlan extends HeldPlan {
  request: number;
  index: number;
  /** The tick at which the step at `index` began, or is due to. */
  since: number;
}

/** The planner's share of the state that replays. It changes only in `crossBoundary`. */
export interface PlanState {
  tick: number;
  memories: number;
  cursors: ActivePlan[];
}

/** What a world runs under. */
export interface Script {
  law: Law;
  weights: WordWeights;
}

/** An accepted row, ready to be adopted. */
export interface Arrival extends Answered {
  request: number;
}

/** An accepted answer that was refused when it fell due. */
export interface LateRefusal extends Refusal {
  request: number;
  self: BodyId;
  tick: number;
  /** The refused step of a plan, counting from 0. */
  index: number;
  step?: Step;
}

export interface NumberedMemory extends NewMemory {
  id: number;
  tick: number;
}

export interface Crossing {
  memories: NumberedMemory[];
  refusals: LateRefusal[];
  spoken: Spoken[];
  orders: Order[];
}

export function emptyPlanState(): PlanState {
  return { tick: 0, memories: 0, cursors: [] };
}

/** One boundary: takes in what the tick brought, adopts the rows that arrived, and checks each step that falls due. */
export function crossBoundary(
  stage: PlanState,
  world: World,
  script: Script,
  happened: Happened,
  arrivals: readonly Arrival[],
): Crossing {
  const tick = ++stage.tick;
  const { law } = script;
  const crossing: Crossing = { memories: [], refusals: [], spoken: [], orders: [] };
  const remember = (memories: readonly NewMemory[]): void => {
    for (const memory of memories) crossing.memories.push({ ...memory, id: ++stage.memories, tick });
  };

  remember(happened.memories ?? []);
  stage.cursors = stage.cursors.filter((cursor) => goesOn(cursor, tick, happened, law));

  for (const arrival of arrivals) {
    const { request, self, view, grounding } = arrival;
    const refuse = (refusal: Refusal): number => crossing.refusals.push({ ...refusal, request, self, tick, index: 0 });
    const content = judge(arrival, law, world.cast());
    if (isRefusal(content)) refuse(content);
    else if ("statements" in content) remember(reflect(self, content.statements, world, script.weights));
    else if ("steps" in content) {
      const cursor = {
        request,
        self,
        view,
        grounding,
        askedAt: arrival.tick,
        steps: content.steps,
        index: 0,
        since: tick,
      };
      stage.cursors = [...stage.cursors.filter((other) => other.self !== self), cursor];
    } else {
      const spoken = speak(arrival, content.words, tick, world, script);
      if (isRefusal(spoken)) refuse(spoken);
      else {
        remember(spoken.memories);
        crossing.spoken.push(spoken);
      }
    }
  }

  stage.cursors = stage.cursors.filter((cursor) => {
    const { request, self, index, steps, since } = cursor;
    const refusal = departed(cursor, law, world) ?? (since === tick && whenDue(cursor, index, tick, law, world));
    if (refusal) crossing.refusals.push({ ...refusal, request, self, tick, index, step: steps[index] });
    return !refusal;
  });
  crossing.orders = ordersOf(stage);
  return crossing;
}

/** What each character on a plan is to do in the coming tick. */
export function ordersOf({ cursors, tick }: PlanState): Order[] {
  return cursors.map(({ self, steps, index, since }) => ({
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
function departed({ steps, index }: ActivePlan, { verbs }: Law, world: World): Refusal | undefined {
  const gone = bodiesOf(verbs, steps[index] as Step).find((body) => !world.cast().some(({ id }) => id === body));
  return gone === undefined ? undefined : { failed: "reach", reason: `step ${index + 1}: body ${gone} has left` };
}

/** Moves the cursor on if its step is over, and says whether any of the plan is left. */
function goesOn(cursor: ActivePlan, tick: number, { ended, interrupted }: Happened, law: Law): boolean {
  const how = ended?.find(({ character }) => character === cursor.self)?.how;
  if (how === "failed" || interrupted?.includes(cursor.self)) return false;
  const span = spanOf(law.verbs, cursor.steps.slice(cursor.index, cursor.index + 1));
  if (how === "done" || tick - cursor.since >= span) {
    cursor.index++;
    cursor.since = tick;
  }
  return cursor.index < cursor.steps.length;
}
