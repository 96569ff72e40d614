import type { OutsideAct } from "../game/outside.js";
import type { Character } from "../game/view.js";
import type { Happened, World } from "../game/world.js";
import type { Request, RequestResult } from "../law/request.js";
import { type Dealing, dealingsAt } from "./dealings.js";
import { takeActs } from "./outside.js";
import type { PlanChanges, PlanState } from "./plans.js";
import { advancePlans, emptyPlanState } from "./plans.js";
import { settleReplies, type Unanswered } from "./replies.js";
import type { SchedulerState, WorkerCapacity } from "./scheduler.js";
import {
  dropInterrupted,
  emptyScheduler,
  isDropped,
  nextRequests,
  noteArrivals,
  noteChanges,
  noteLastSteps,
  noteResult,
} from "./scheduler.js";
import type { ScheduleSettings } from "./settings.js";

/** Everything that a boundary changes. */
export interface PlannerState {
  plans: PlanState;
  scheduler: SchedulerState;
  /** The cast at the last boundary. It is not saved. */
  cast: readonly Character[];
}

/** What has come from outside since the last boundary. */
export interface BoundaryInput {
  happened: Happened;
  acts?: readonly OutsideAct[];
  /** In the order of their ids. */
  results: readonly RequestResult[];
  /** Without any, as in a replay, nobody is asked. */
  capacity?: WorkerCapacity;
}

/** What one boundary leaves for its caller to save, enqueue and hand to the game. */
export interface Crossing extends PlanChanges {
  /** Those who are new to the cast, or whose name or persona has changed. */
  joined: Character[];
  dealings: Dealing[];
  requests: Omit<Request, "run">[];
  unanswered: Unanswered[];
  /** The ticks since the last boundary: 1, unless the game skipped some. */
  ticks: number;
}

export function emptyPlannerState(): PlannerState {
  return { plans: emptyPlanState(), scheduler: emptyScheduler(), cast: [] };
}

/** The one step between two ticks. It does no I/O and reads no clock, so a live run, a replay and a test all use it. */
export function crossBoundary(
  state: PlannerState,
  world: World,
  settings: ScheduleSettings,
  { happened: inGame, acts = [], results, capacity }: BoundaryInput,
): Crossing {
  const { plans, scheduler } = state;
  const lastTick = plans.tick;
  const happened = takeActs(acts, world, inGame);
  const joined = newcomers(world.cast(), state.cast);
  noteArrivals(scheduler, joined, state.cast, plans.tick);
  state.cast = world.cast();

  dropInterrupted(scheduler, happened);
  const wanted = results.filter((result) => !isDropped(scheduler, result));
  const changes = advancePlans(plans, world, settings, happened, wanted);
  noteLastSteps(scheduler, plans, changes, happened, state.cast, settings);
  for (const result of results) noteResult(scheduler, result, plans.tick, settings.law);
  noteChanges(scheduler, changes, happened, plans.tick, settings);
  const ticks = plans.tick - lastTick;
  const dealings = dealingsAt(plans, changes, wanted, settings.law.verbs);
  if (!capacity) return { ...changes, joined, dealings, ticks, requests: [], unanswered: [] };

  const now = { tick: plans.tick, said: happened.said ?? [], results, changes };
  const { owed, unanswered } = settleReplies(scheduler.replies ?? [], now, world, capacity, settings.law);
  scheduler.replies = owed;
  const requests = capacity.workers > 0 ? nextRequests(scheduler, plans, world, capacity, settings, ticks) : [];
  return { ...changes, joined, dealings, ticks, requests, unanswered };
}

function newcomers(cast: readonly Character[], before: readonly Character[]): Character[] {
  if (cast === before) return [];
  const known = new Map(before.map((character) => [character.id, character]));
  return cast.filter(({ id, name, persona }) => known.get(id)?.name !== name || known.get(id)?.persona !== persona);
}
