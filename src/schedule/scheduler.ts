import type { BodyId } from "../game/verbs.js";
import type { Happened, World } from "../game/world.js";
import type { Asking, Topic } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { Refusal } from "../law/verdict.js";
import type { Crossing, PlanState } from "./plans.js";
import { earn, emptyTalkBudget, nextTalk, noteWishes, type TalkBudget, type TalkSettings } from "./talk-budget.js";
import { depthFor, FIRST_IN_LINE, type Schedules, scheduleOf, waitingLine } from "./waiting.js";

/** Who has been asked for what. It is saved with the world, but it is no part of what replays. */
export interface SchedulerState {
  requests: number;
  turns: Schedules;
  airtime: TalkBudget;
  /** The open request to embed, and the tick of the last. */
  wave: { open?: number; at?: number };
}

/** What the workers can do now. */
export interface WorkerCapacity {
  workers: number;
  /** The ticks that one of them takes over a plan, once that is known. */
  planTicks: number | undefined;
  tickMs: number;
}

export interface Policy {
  law: Law;
  talk: TalkSettings;
  /** The ticks between waves of embedding. */
  waveTicks: number;
}

/** How a request ended. With neither a `failure` nor a `refusal`, it was accepted or never sent. */
export interface Outcome {
  request: number;
  asking: Asking | null;
  failure?: string;
  refusal?: Refusal;
  busyMs: number;
}

export interface NewRequest {
  id: number;
  asking: Asking | null;
}

export function emptyScheduler(): SchedulerState {
  return { requests: 0, turns: {}, airtime: emptyTalkBudget(), wave: {} };
}

export function noteOutcome(
  agenda: SchedulerState,
  { request, asking, failure, refusal, busyMs }: Outcome,
  tick: number,
  law: Law,
): void {
  if (agenda.wave.open === request) agenda.wave.open = undefined;
  if (!asking) return;
  const { kind } = asking.topic;
  const turn = scheduleOf(agenda.turns, asking.self);
  const awaited = turn.open?.request === request;
  if (awaited) turn.open = undefined;
  if (kind !== "plan") {
    if (awaited) agenda.airtime.credit[kind] -= busyMs;
    return;
  }
  if (!awaited) {
    // A retry by hand has come back too late to use, so ask afresh.
    if (failure === undefined && tick - asking.tick > law.staleness)
      Object.assign(turn, { since: FIRST_IN_LINE, restsUntil: 0 });
    return;
  }
  const refused = refusal && { how: "refused" as const, why: `${refusal.failed}: ${refusal.reason}` };
  turn.setback = failure === undefined ? refused : { how: "failed", why: failure };
  turn.restsUntil = failure === undefined ? 0 : tick + Math.ceil(law.horizon / 4);
  if (busyMs > 0) turn.since = tick;
}

/** Whoever is on a plan needs none yet, and a refused step is its character's last setback. */
export function noteSteps(turns: Schedules, { orders, refusals }: Crossing, tick: number): void {
  for (const { character } of orders) scheduleOf(turns, character).since = tick;
  for (const { self, step, failed, reason } of refusals) {
    if (step) scheduleOf(turns, self).setback = { how: "refused", why: `${failed}: ${reason}` };
  }
}

export function noteCrossing(
  agenda: SchedulerState,
  crossing: Crossing,
  happened: Happened,
  tick: number,
  { law, talk }: Policy,
): void {
  const { turns } = agenda;
  noteSteps(turns, crossing, tick);
  for (const character of happened.interrupted ?? []) scheduleOf(turns, character).since = FIRST_IN_LINE;
  for (const { character, kind, weight } of crossing.memories)
    if (kind !== "thought") scheduleOf(turns, character).unembedded += weight;
  noteWishes(agenda.airtime, crossing, tick, law.verbs, talk);
}

/** Hands out only about as much as the workers can start on, so that each plan is asked from a fresh view. */
export function nextRequests(
  agenda: SchedulerState,
  stage: PlanState,
  world: World,
  crew: WorkerCapacity,
  { law, talk, waveTicks }: Policy,
): NewRequest[] {
  if (crew.workers === 0) return [];
  const { tick } = stage;
  const requests: NewRequest[] = [];
  const open = Object.values(agenda.turns).flatMap((turn) => turn.open?.kind ?? []);
  const plansOpen = open.filter((kind) => kind === "plan").length;
  const depth = depthFor(crew.planTicks, law);

  // One worker takes its jobs in order. Among several, a wave needs a head start on the plans that rely on it.
  const waveDue = tick - (agenda.wave.at ?? -Infinity) >= (crew.workers > 1 ? 0.8 * waveTicks : waveTicks);
  if (waveDue && agenda.wave.open === undefined) {
    agenda.wave = { open: ++agenda.requests, at: tick };
    requests.push({ id: agenda.requests, asking: null });
    for (const turn of Object.values(agenda.turns)) {
      turn.unreflected += turn.unembedded;
      turn.unembedded = 0;
    }
  }

  const ask = (self: BodyId, topic: Topic): void => {
    const id = ++agenda.requests;
    scheduleOf(agenda.turns, self).open = { request: id, kind: topic.kind };
    requests.push({ id, asking: { topic, self, tick, view: world.view(self) } });
  };

  earn(agenda.airtime, crew.workers * crew.tickMs, talk);
  if (agenda.wave.open === undefined && open.length - plansOpen < crew.workers) {
    const wish = nextTalk(agenda.airtime, agenda.turns, world, tick, talk);
    if (wish) ask(wish.self, wish.topic);
  }

  const room = crew.workers * depth - plansOpen - (agenda.wave.open === undefined ? 0 : 1);
  if (room <= 0) return requests;
  const lead = Math.min(law.horizon / 4, crew.planTicks ?? 0);
  for (const self of waitingLine(agenda.turns, stage, world, law, lead).slice(0, room)) ask(self, { kind: "plan" });
  return requests;
}
