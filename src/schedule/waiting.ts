import type { BodyId } from "../game/verbs.js";
import type { World } from "../game/world.js";
import type { Kind } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { endOf, type PlanState } from "./plans.js";

/** Where one character stands in the asking. It is saved, but it is no part of what replays. */
export interface CharacterSchedule {
  /** Since when it has needed a plan. Whoever has needed one longest goes first, so nobody starves. */
  since: number;
  open?: { request: number; kind: Kind };
  /** A failed call rests its character, so that a broken request is not sent in a tight loop. */
  restsUntil?: number;
  setback?: { how: "refused" | "failed"; why: string };
  /** The weights of its memories since the last wave. Recall may not have them yet, so they start no reflection. */
  unembedded: number;
  /** The weights of its other memories since it last reflected. */
  unreflected: number;
}

export type Schedules = Record<BodyId, CharacterSchedule>;

export const FIRST_IN_LINE = -1;

export function scheduleOf(turns: Schedules, character: BodyId): CharacterSchedule {
  turns[character] ??= { since: 0, unembedded: 0, unreflected: 0 };
  return turns[character];
}

/** Those who wait for a plan, most urgent first. One still on a plan joins `lead` ticks before it runs out. */
export function waitingLine(turns: Schedules, stage: PlanState, world: World, law: Law, lead: number): BodyId[] {
  const ends = new Map(stage.cursors.map((cursor) => [cursor.self, endOf(cursor, law)]));
  const needs = (id: BodyId): number => ends.get(id) ?? scheduleOf(turns, id).since;
  const mayBeAsked = (id: BodyId): boolean => {
    const { open, restsUntil = 0 } = scheduleOf(turns, id);
    return !open && restsUntil <= stage.tick && needs(id) <= stage.tick + lead && !world.busy?.(id);
  };
  return world
    .cast()
    .map(({ id }) => id)
    .filter(mayBeAsked)
    .sort((a, b) => needs(a) - needs(b) || a - b);
}

/** A request needs about this many ticks to be saved and enqueued after the news of the last one. */
const HANDOVER_TICKS = 3;
const DEEPEST = 12;

/**
 * How many requests to keep open for each worker. A slow model gets one, so that its view is fresh.
 * A quick one gets enough more that it never idles through a handover.
 */
export function depthFor(planTicks: number | undefined, { staleness }: Law): number {
  if (planTicks === undefined || planTicks > staleness / 8) return 1;
  return Math.min(DEEPEST, 1 + Math.ceil(HANDOVER_TICKS / planTicks));
}
