import type { BodyId } from "../game/verbs.js";
import { bodiesOf, findVerb } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { World } from "../game/world.js";
import type { LineTopic } from "../law/kinds/line.js";
import type { Kind, Topic } from "../law/request.js";
import type { PlanChanges } from "./plans.js";
import type { ScheduleSettings, TalkSettings } from "./settings.js";
import type { Schedules } from "./waiting.js";
import { scheduleOf } from "./waiting.js";

/** A line that a character wants to say, and has not been asked for yet. */
export interface PendingLine {
  self: BodyId;
  topic: LineTopic;
  tick: number;
}

/** Keeps speech and reflection to their share of the workers' time. */
export interface TalkBudget {
  /** The milliseconds of a worker's time that each may still spend. */
  credit: Record<Exclude<Kind, "plan">, number>;
  pending: PendingLine[];
}

/** A pending line is dropped after this many ticks. */
const PATIENCE_TICKS = 30;
/** Unused credit is capped, or talk would come in bursts that stall the plans. */
const MOST_CREDIT_MS = 1000;

/**
 * Debt is capped at the time of a few plans, or one call that timed out, or that the machine slept through, would
 * silence everybody for many times as long.
 */
const MOST_DEBT = { plans: 5, orMs: 10_000 };

export function emptyTalkBudget(): TalkBudget {
  return { credit: { line: 0, reflection: 0 }, pending: [] };
}

/** Adds one tick's credit. Speech and reflection get equal parts, so that neither can starve the other. */
export function refill({ credit }: TalkBudget, workerMs: number, planMs: number, talk: TalkSettings): void {
  const each = (workerMs * talk.share) / (talk.speech && talk.reflection ? 2 : 1);
  const floor = -Math.max(MOST_DEBT.orMs, MOST_DEBT.plans * planMs);
  for (const kind of ["line", "reflection"] as const)
    credit[kind] = Math.min(MOST_CREDIT_MS, Math.max(floor, credit[kind]) + each);
}

/** Queues a line for each speaking step that has just begun, and a reply to each line that has just been spoken. */
export function notePendingLines(
  budget: TalkBudget,
  { orders, spoken }: PlanChanges,
  tick: number,
  { law: { verbs }, talk }: ScheduleSettings,
): void {
  if (!talk.speech) return;
  budget.pending = budget.pending.filter((line) => tick - line.tick < PATIENCE_TICKS);
  for (const { character, step, elapsed } of orders) {
    const [hearer] = elapsed === 0 && findVerb(verbs, step.verb)?.speaks ? bodiesOf(verbs, step) : [];
    if (hearer !== undefined) budget.pending.push({ self: character, topic: { kind: "line", hearer, turn: 1 }, tick });
  }
  for (const { speaker, hearer, turn, words, toPlayer } of spoken) {
    if (turn >= talk.turns || toPlayer) continue;
    const topic: LineTopic = { kind: "line", hearer: speaker, turn: turn + 1, after: words };
    budget.pending.unshift({ self: hearer, topic, tick });
  }
}

interface Talk {
  self: BodyId;
  topic: Topic;
}

/**
 * Takes the next line or reflection. A reply goes first and may overdraw the budget, which later ticks refill. Otherwise
 * the kind with more credit left goes first, so that endless chatter cannot keep everybody from reflecting.
 */
export function nextTalk(
  budget: TalkBudget,
  characters: Schedules,
  world: World,
  talk: TalkSettings,
): Talk | undefined {
  const { credit, pending } = budget;
  const cast = world.cast();
  const free = (id: BodyId): boolean =>
    !scheduleOf(characters, id).open && !world.busy?.(id) && cast.some((one) => one.id === id);
  const line = (fromTurn: number): Talk | undefined => {
    const at = pending.findIndex(({ self, topic }) => topic.turn >= fromTurn && free(self));
    return at < 0 ? undefined : pending.splice(at, 1)[0];
  };
  const opening = (): Talk | undefined => (credit.line > 0 ? line(1) : undefined);
  const reflection = (): Talk | undefined =>
    talk.reflection && credit.reflection > 0 ? nextReflection(characters, cast, free, talk) : undefined;
  return line(2) ?? (credit.reflection >= credit.line ? (reflection() ?? opening()) : (opening() ?? reflection()));
}

/** Whoever has the most on their mind reflects next. */
function nextReflection(
  characters: Schedules,
  cast: readonly Character[],
  free: (id: BodyId) => boolean,
  { threshold }: TalkSettings,
): Talk | undefined {
  const unreflected = ({ id }: Character): number => scheduleOf(characters, id).unreflected;
  const [fullest] = cast
    .filter(
      (one) => unreflected(one) >= threshold && scheduleOf(characters, one.id).mindful !== undefined && free(one.id),
    )
    .sort((a, b) => unreflected(b) - unreflected(a));
  if (!fullest) return undefined;
  const schedule = scheduleOf(characters, fullest.id);
  const topic: Topic = { kind: "reflection", of: schedule.mindful };
  Object.assign(schedule, { unreflected: 0, mindful: undefined });
  return { self: fullest.id, topic };
}
