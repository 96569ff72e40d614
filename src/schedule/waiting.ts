import type { BodyId } from "../game/verbs.js";
import type { World } from "../game/world.js";
import type { LastStep } from "../law/kinds/plan.js";
import type { Kind } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { endOf, type PlanState } from "./plans.js";

/** One character's place in the line for a plan. */
export interface CharacterSchedule {
  /** The tick since which it has needed a plan. Whoever has needed one longest goes first, so nobody starves. */
  since: number;
  open?: { request: number; kind: Kind };
  /** After a failed call it is not asked before this tick, so that a broken request is not sent in a tight loop. */
  restsUntil?: number;
  lastError?: { how: "refused" | "failed"; why: string };
  /**
   * The summed weight of its memories that are not embedded yet. Recall cannot see them, so they start no reflection.
   */
  unembedded: number;
  /** The summed weight of its embedded memories since it last reflected. */
  unreflected: number;
  /** Whoever it last had a weighty memory of. Its next reflection is about them. */
  mindful?: BodyId;
  /** Its next plan is told of this. */
  last?: LastStep;
  /** The request for a plan that was open when the game last interrupted it. No plan up to that one is adopted. */
  droppedUpTo?: number;
}

export type Schedules = Record<BodyId, CharacterSchedule>;

export const FIRST_IN_LINE = -1;

export function scheduleOf(characters: Schedules, character: BodyId): CharacterSchedule {
  characters[character] ??= { since: 0, unembedded: 0, unreflected: 0 };
  return characters[character];
}

/** Those who wait for a plan, most urgent first. One still on a plan joins `lead` ticks before it runs out. */
export function waitingLine(characters: Schedules, plans: PlanState, world: World, law: Law, lead: number): BodyId[] {
  const ends = new Map(plans.active.map((plan) => [plan.self, endOf(plan, law)]));
  const needs = (id: BodyId): number => ends.get(id) ?? scheduleOf(characters, id).since;
  const mayBeAsked = (id: BodyId): boolean => {
    const { open, restsUntil = 0 } = scheduleOf(characters, id);
    return !open && restsUntil <= plans.tick && needs(id) <= plans.tick + lead && !world.busy?.(id);
  };
  return world
    .cast()
    .map(({ id }) => id)
    .filter(mayBeAsked)
    .sort((a, b) => needs(a) - needs(b) || a - b);
}

/** A request needs about this many ticks to be saved and enqueued after the last one has ended. */
const HANDOVER_TICKS = 3;
const DEEPEST = 12;

/**
 * How many requests to keep open, `elapsed` ticks after the last one was taken up: one for each worker, and one for each
 * that will be done before another could reach it. So each is made just in time, and its view is fresh.
 */
export function mostOpen(workers: number, planTicks: number | undefined, elapsed: number, { staleness }: Law): number {
  // To a slow model the wait for a request is nothing, beside the age of a view that has stood in the queue.
  if (planTicks === undefined || planTicks > staleness / 8) return workers;
  const apart = planTicks / workers;
  return Math.min(workers * DEEPEST, workers + Math.floor((Math.min(elapsed, apart) + HANDOVER_TICKS) / apart));
}
