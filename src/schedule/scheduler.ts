import { toldApartBy } from "../game/names.js";
import { phrase } from "../game/phrases.js";
import type { BodyId, Step } from "../game/verbs.js";
import { bodiesIn, type Character, type View } from "../game/view.js";
import type { Happened, World } from "../game/world.js";
import { stepSentence } from "../law/describe.js";
import { hasOptions } from "../law/options.js";
import type { Request, RequestResult, Topic } from "../law/request.js";
import { failureOf } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { Refusal } from "../law/verdict.js";
import { refusalIn } from "../law/verdict.js";
import type { PlanChanges, PlanState } from "./plans.js";
import { askReplies, isReply, type OwedReply, type Readiness } from "./replies.js";
import type { ScheduleSettings } from "./settings.js";
import type { TalkBudget } from "./talk-budget.js";
import { emptyTalkBudget, nextTalk, notePendingLines, refill } from "./talk-budget.js";
import type { CharacterSchedule, Schedules } from "./waiting.js";
import { FIRST_IN_LINE, mostOpen, scheduleOf, waitingLine } from "./waiting.js";

/**
 * Who has been asked for what. It is saved, but it depends on the model's timing, so it is left out of the state hash.
 */
export interface SchedulerState {
  /** How many requests there have been. The next one's id is one more. */
  requests: number;
  characters: Schedules;
  talk: TalkBudget;
  /** A replay asks nobody, and so has no such list. */
  replies?: OwedReply[];
  /** How many plans in a row have been refused, whoever they were for. */
  refusals?: number;
  /** The tick at which the workers last took up a request, as far as the boundary can tell. */
  takenUpAt?: number;
  /** A wave is one request to embed all new memories. These are the id of the open one, and the tick of the last. */
  wave: { open?: number; at?: number };
}

/** What the workers can do now. */
export interface WorkerCapacity extends Readiness {
  /** The ticks that one worker takes for a plan, once that is known. */
  planTicks: number | undefined;
}

/** A memory of somebody is worth reflecting on from this weight. */
const WEIGHTY = 5;
/** A character who has nothing to choose from is looked at again after this long. */
const IDLE_TICKS = 10;
/** After this many refused plans in a row, the model is taken to be at fault, and is asked less often. */
export const REFUSALS_IN_A_ROW = 8;

export function emptyScheduler(): SchedulerState {
  return { requests: 0, characters: {}, talk: emptyTalkBudget(), wave: {} };
}

/** Marks a character as waiting for this request, so that it is asked for nothing else meanwhile but a reply to a player. */
export function noteRequest({ characters }: SchedulerState, { id, asking }: Omit<Request, "run">): void {
  if (asking && !isReply(asking)) scheduleOf(characters, asking.self).open = { request: id, kind: asking.topic.kind };
}

/** The ids of the requests whose results it waits for. */
export function awaitedRequests({ characters, wave, replies = [] }: SchedulerState): number[] {
  const awaited = [...Object.values(characters).map(({ open }) => open), ...replies];
  return [wave.open, ...awaited.map((one) => one?.request)].filter((id) => id !== undefined);
}

/** For a history that begins from this state: nobody waits for another's request, and its ids follow the `newest`. */
export function forgetRequests(scheduler: SchedulerState, newest: number): void {
  scheduler.requests = newest;
  scheduler.wave = {};
  scheduler.replies = [];
  scheduler.takenUpAt = undefined;
  for (const schedule of Object.values(scheduler.characters)) schedule.open = undefined;
}

/** Whoever joins the cast, or comes back to it, has waited only since now. A new persona alone moves nobody in line. */
export function noteArrivals(
  { characters }: SchedulerState,
  joined: readonly Character[],
  before: readonly Character[],
  tick: number,
): void {
  for (const { id } of joined) if (!before.some((one) => one.id === id)) scheduleOf(characters, id).since = tick;
}

/** A plan that was asked for before an interruption knows nothing of it, so the character is asked again. */
export function dropInterrupted({ characters }: SchedulerState, { interrupted = [] }: Happened): void {
  for (const schedule of interrupted.map((id) => scheduleOf(characters, id))) {
    if (schedule.open?.kind !== "plan") continue;
    schedule.droppedUpTo = schedule.open.request;
    schedule.open = undefined;
  }
}

/** Whether an answer is no longer wanted: a plan from before an interruption, or a reply that the game was told is not coming. */
export function isDropped({ characters, replies }: SchedulerState, { id, asking }: RequestResult): boolean {
  if (replies && isReply(asking)) return !replies.some(({ request }) => request === id);
  return asking?.topic.kind === "plan" && id <= (characters[asking.self]?.droppedUpTo ?? 0);
}

/** Keeps the last step that fell due for each character, and what went wrong with it. */
export function noteLastSteps(
  { characters }: SchedulerState,
  plans: PlanState,
  { refusals }: PlanChanges,
  { ended = [] }: Happened,
  cast: readonly Character[],
  { law: { verbs }, phrases }: ScheduleSettings,
): void {
  const sentence = (self: BodyId, step: Step, view: View): string =>
    stepSentence(step, verbs, toldApartBy(self, bodiesIn(view), cast), view);
  for (const { character, how } of ended) {
    const { last } = scheduleOf(characters, character);
    if (last && how === "failed") last.refused = phrase(phrases, "failed");
  }
  for (const { self, steps, index, since, view } of plans.active) {
    if (since === plans.tick)
      scheduleOf(characters, self).last = { sentence: sentence(self, steps[index] as Step, view) };
  }
  for (const { self, step, view, reason } of refusals) {
    if (!step || !view) continue;
    const refused = reason.replace(/^step \d+: /, "");
    scheduleOf(characters, self).last = { sentence: sentence(self, step, view), refused };
  }
}

/** Frees the character of a request that has ended, and sets its place in line by how that went. */
export function noteResult(scheduler: SchedulerState, result: RequestResult, tick: number, law: Law): void {
  const { id, asking, row, calls } = result;
  scheduler.takenUpAt = tick;
  if (scheduler.wave.open === id) scheduler.wave.open = undefined;
  if (!asking) return;
  const { kind } = asking.topic;
  const schedule = scheduleOf(scheduler.characters, asking.self);
  const failure = failureOf(result);

  if (schedule.open?.request !== id) {
    // Nobody was waiting for this one, so a person has retried it. If that plan is too old to use, ask again at once.
    if (kind === "plan" && failure === undefined && tick - asking.tick > law.staleness)
      Object.assign(schedule, { since: FIRST_IN_LINE, restsUntil: 0 });
    return;
  }
  schedule.open = undefined;
  const busyMs = calls.reduce((sum, call) => sum + call.busy_ms, 0);
  if (kind !== "plan") {
    scheduler.talk.credit[kind] -= busyMs;
    return;
  }
  const refusal = row ? refusalIn(row) : undefined;
  schedule.lastError = failure === undefined ? refusal && refused(refusal) : { how: "failed", why: failure };
  if (row) scheduler.refusals = refusal ? (scheduler.refusals ?? 0) + 1 : 0;
  schedule.restsUntil =
    tick + (failure === undefined ? restAfter(scheduler.refusals ?? 0, law) : Math.ceil(law.horizon / 4));
  if (busyMs > 0) schedule.since = tick;
}

/** Doubles with each refusal of a streak, up to the horizon: a model that works is asked about that often. */
function restAfter(refusals: number, { horizon }: Law): number {
  return refusals < REFUSALS_IN_A_ROW ? 0 : Math.min(horizon, IDLE_TICKS * 2 ** (refusals - REFUSALS_IN_A_ROW));
}

/** Updates each character's place in line, and what it has to say or reflect on, after the plans have moved. */
export function noteChanges(
  { characters, talk }: SchedulerState,
  changes: PlanChanges,
  happened: Happened,
  tick: number,
  settings: ScheduleSettings,
): void {
  for (const { character } of changes.orders) scheduleOf(characters, character).since = tick;
  for (const refusal of changes.refusals)
    if (refusal.step) scheduleOf(characters, refusal.self).lastError = refused(refusal);
  for (const character of happened.interrupted ?? []) scheduleOf(characters, character).since = FIRST_IN_LINE;
  for (const { character, kind, weight, about } of changes.memories) {
    if (kind === "thought") continue;
    const schedule = scheduleOf(characters, character);
    schedule.unembedded += weight;
    if (weight >= WEIGHTY) schedule.mindful = about?.find((other) => other !== character) ?? schedule.mindful;
  }
  notePendingLines(talk, changes, tick, settings);
}

/** Makes only about as many requests as the workers can start on, so that each plan is asked from a fresh view. */
export function nextRequests(
  scheduler: SchedulerState,
  plans: PlanState,
  world: World,
  { workers, planTicks, tickMs }: WorkerCapacity,
  { law, talk, waveTicks }: ScheduleSettings,
  ticks: number,
): Omit<Request, "run">[] {
  const { tick } = plans;
  const { characters, replies = [] } = scheduler;
  const requests: Omit<Request, "run">[] = [];
  const ask = (self: BodyId, topic: Topic, view = world.view(self)): number => {
    const { goal } = world.cast().find(({ id }) => id === self) ?? {};
    const asking = { topic: goal ? { ...topic, goal } : topic, self, tick, view };
    const request = { id: ++scheduler.requests, tick, asking };
    noteRequest(scheduler, request);
    requests.push(request);
    return request.id;
  };
  askReplies(replies, tick, ask);
  const open = [
    ...Object.values(characters).flatMap((schedule) => schedule.open?.kind ?? []),
    ...replies.filter(({ request }) => request !== undefined).map(() => "line"),
  ];

  // Several workers finish jobs out of order, so a wave starts early, to be done before the plans that rely on it.
  const waveDue = tick - (scheduler.wave.at ?? -Infinity) >= (workers > 1 ? 0.8 * waveTicks : waveTicks);
  if (waveDue && scheduler.wave.open === undefined) {
    scheduler.wave = { open: ++scheduler.requests, at: tick };
    requests.push({ id: scheduler.requests, tick, asking: null });
    for (const schedule of Object.values(characters)) {
      schedule.unreflected += schedule.unembedded;
      schedule.unembedded = 0;
    }
  }
  const embedding = scheduler.wave.open !== undefined;

  const planMs = (planTicks ?? 0) * tickMs;
  const workerMs = workers * tickMs * ticks;
  refill(scheduler.talk, workerMs, planMs, talk);
  // A line that was enqueued now would go in front of a reply.
  if (!embedding && replies.length === 0 && open.filter((kind) => kind !== "plan").length < workers) {
    const next = nextTalk(scheduler.talk, characters, world, talk);
    if (next) ask(next.self, next.topic);
  }

  if (open.length === 0) scheduler.takenUpAt = tick;
  const elapsed = tick - (scheduler.takenUpAt ?? tick);
  const room = mostOpen(workers, planTicks, elapsed, law) - open.length - Number(embedding);
  if (room <= 0) return requests;
  const lead = Math.min(law.horizon / 4, planTicks ?? 0);
  for (const self of waitingLine(characters, plans, world, law, lead).slice(0, room)) {
    const [schedule, view] = [scheduleOf(characters, self), world.view(self)];
    const { last } = schedule;
    if (hasOptions({ law, cast: world.cast(), view, self }))
      ask(self, { kind: "plan", last: last && { ...last } }, view);
    else schedule.restsUntil = tick + IDLE_TICKS;
  }
  // The share protects plans. Time that no plan wants may as well go to talk.
  const idle = open.length + requests.length === 0;
  if (idle && talk.share > 0) refill(scheduler.talk, workerMs, planMs, { ...talk, share: 1 - talk.share });
  return requests;
}

function refused({ failed, reason }: Refusal): CharacterSchedule["lastError"] {
  return { how: "refused", why: `${failed}: ${reason}` };
}
