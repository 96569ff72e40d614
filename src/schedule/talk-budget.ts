import { type BodyId, bodiesOf, findVerb, type VerbTable } from "../game/verbs.js";
import type { World } from "../game/world.js";
import type { Topic } from "../law/request.js";
import type { Crossing } from "./plans.js";
import { type Schedules, scheduleOf } from "./waiting.js";

export interface TalkSettings {
  /** The part of the workers' time that speech and reflection get together. */
  share: number;
  speech: boolean;
  /** The most lines in one conversation. */
  turns: number;
  reflection: boolean;
  /** The sum of new memories' weights that starts a reflection. */
  threshold: number;
}

type TalkKind = "line" | "reflection";

export interface PendingLine {
  self: BodyId;
  topic: Topic & { kind: TalkKind };
  tick: number;
}

/** What speech and reflection may still spend, in a worker's milliseconds, and the lines that wait to be asked for. */
export interface TalkBudget {
  credit: Record<TalkKind, number>;
  wishes: PendingLine[];
}

/** After this long, the moment for a line has passed. */
const PATIENCE_TICKS = 30;
/** Quiet spells do not add up to more than this, or talk would come in bursts that stall the plans. */
const MOST_CREDIT_MS = 1000;

export function emptyTalkBudget(): TalkBudget {
  return { credit: { line: 0, reflection: 0 }, wishes: [] };
}

/** Each kind that is on earns an equal part, so that neither can starve the other. */
export function earn({ credit }: TalkBudget, workerMs: number, talk: TalkSettings): void {
  const each = (workerMs * talk.share) / (talk.speech && talk.reflection ? 2 : 1);
  for (const kind of ["line", "reflection"] as const) credit[kind] = Math.min(MOST_CREDIT_MS, credit[kind] + each);
}

/** A `say` step that has just passed wants words, and so does a hearer who may answer. */
export function noteWishes(
  airtime: TalkBudget,
  crossing: Crossing,
  tick: number,
  verbs: VerbTable,
  talk: TalkSettings,
): void {
  if (!talk.speech) return;
  airtime.wishes = airtime.wishes.filter((wish) => tick - wish.tick < PATIENCE_TICKS);
  for (const { character, step, elapsed } of crossing.orders) {
    const [hearer] = elapsed === 0 && findVerb(verbs, step.verb)?.speaks ? bodiesOf(verbs, step) : [];
    if (hearer !== undefined) airtime.wishes.push({ self: character, topic: { kind: "line", hearer, turn: 1 }, tick });
  }
  for (const { speaker, hearer, turn, words } of crossing.spoken) {
    if (turn >= talk.turns) continue;
    airtime.wishes.unshift({
      self: hearer,
      topic: { kind: "line", hearer: speaker, turn: turn + 1, after: words },
      tick,
    });
  }
}

/** The next line or reflection that there is time for. An answer goes on credit, which later openings repay. */
export function nextTalk(
  airtime: TalkBudget,
  turns: Schedules,
  world: World,
  tick: number,
  talk: TalkSettings,
): PendingLine | undefined {
  const cast = world.cast();
  const free = (id: BodyId): boolean =>
    !scheduleOf(turns, id).open && !world.busy?.(id) && cast.some((one) => one.id === id);
  const affordable = ({ topic }: PendingLine): boolean =>
    airtime.credit.line > 0 || (topic.kind === "line" && topic.turn > 1);
  const wish = airtime.wishes.find((one) => affordable(one) && free(one.self));
  if (wish) {
    airtime.wishes.splice(airtime.wishes.indexOf(wish), 1);
    return wish;
  }
  if (!talk.reflection || airtime.credit.reflection <= 0) return undefined;
  const burden = ({ id }: { id: BodyId }): number => scheduleOf(turns, id).unreflected;
  const [fullest] = cast
    .filter((one) => burden(one) >= talk.threshold && free(one.id))
    .sort((a, b) => burden(b) - burden(a));
  if (!fullest) return undefined;
  scheduleOf(turns, fullest.id).unreflected = 0;
  return { self: fullest.id, topic: { kind: "reflection" }, tick };
}
