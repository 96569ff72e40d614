// What players have said and are waiting on. Each wait ends in a line, or in the reason why there is none.
import type { BodyId } from "../game/verbs.js";
import { nameOf, VISITOR } from "../game/view.js";
import type { Said, World } from "../game/world.js";
import type { LineTopic } from "../law/kinds/line.js";
import { type Asking, failureOf, type RequestResult } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { refusalIn } from "../law/verdict.js";
import type { PlanChanges } from "./plans.js";

/** A player's words, until they are answered or given up. */
export interface OwedReply extends Said {
  /** The tick at which they were said or, once there is a `request`, at which that was made. */
  tick: number;
  request?: number;
}

/** A player's words that will get no reply. */
export interface Unanswered extends Said {
  why: string;
}

/** Whether anybody can be asked now. */
export interface Readiness {
  workers: number;
  tickMs: number;
  /** Why nobody can, if that is known. */
  outage?: string;
}

/** Long enough for a model to load or a worker to start again, and short enough for a player to wait. */
const PATIENCE_MS = 5000;
/** Each waits for the one before it, so more than this would be answered too late to make sense. */
const MOST_OWED_EACH = 5;

export function isReply(asking: Asking | null): boolean {
  return asking?.topic.kind === "line" && asking.topic.toPlayer === true;
}

/** Takes in what has been said and what has come of the requests. Gives the replies still owed, and those given up. */
export function settleReplies(
  before: readonly OwedReply[],
  now: { tick: number; said: readonly Said[]; results: readonly RequestResult[]; changes: PlanChanges },
  world: World,
  readiness: Readiness,
  law: Law,
): { owed: OwedReply[]; unanswered: Unanswered[] } {
  const { tick, said, results, changes } = now;
  const owed: OwedReply[] = [];
  const unanswered: Unanswered[] = [];
  for (const reply of [...before, ...said.map((words): OwedReply => ({ ...words, tick }))]) {
    const { speaker, hearer, words } = reply;
    const result = results.find(({ id }) => id === reply.request);
    const why = result
      ? whyNotSpoken(result, changes)
      : (whyNotAsked(reply, owed, world) ?? whyNotAwaited(tick - reply.tick, readiness, law));
    if (why) unanswered.push({ speaker, hearer, words, why });
    else if (!result) owed.push(reply);
  }
  return { owed, unanswered };
}

/** Asks each hearer for its oldest reply. The next waits for that one, so that it follows on. `ask` gives the request's id. */
export function askReplies(
  owed: readonly OwedReply[],
  tick: number,
  ask: (self: BodyId, topic: LineTopic) => number,
): void {
  for (const reply of owed) {
    const { speaker, hearer, words, request } = reply;
    if (request !== undefined || owed.find((first) => first.hearer === hearer) !== reply) continue;
    reply.tick = tick;
    reply.request = ask(hearer, { kind: "line", hearer: speaker, turn: 2, after: words, toPlayer: true });
  }
}

function whyNotSpoken(result: RequestResult, { adopted, refusals }: PlanChanges): string | undefined {
  const refusal = (result.row && refusalIn(result.row)) || refusals.find(({ request }) => request === result.id);
  if (refusal) return `the reply was refused by ${refusal.failed}: ${refusal.reason}`;
  if (adopted.includes(result.id)) return undefined;
  return failureOf(result) ?? (result.row ? "the hearer has left" : "the request went stale in the queue");
}

function whyNotAsked(reply: OwedReply, ahead: readonly OwedReply[], world: World): string | undefined {
  const { hearer, request } = reply;
  const cast = world.cast();
  const isHere = (who: BodyId): boolean => who === VISITOR || cast.some(({ id }) => id === who);
  const gone = (["hearer", "speaker"] as const).find((role) => !isHere(reply[role]));
  if (gone) return `the ${gone} has left`;
  if (request !== undefined) return undefined;
  const busy = world.busy?.(hearer);
  if (busy) return `${nameOf(cast, hearer)} is busy: ${busy}`;
  const waiting = ahead.filter((other) => other.hearer === hearer).length;
  return waiting < MOST_OWED_EACH ? undefined : `${nameOf(cast, hearer)} has ${waiting} replies to give already`;
}

function whyNotAwaited(ticks: number, { workers, tickMs, outage }: Readiness, { staleness }: Law): string | undefined {
  const late = ticks > staleness;
  if (workers === 0 && (late || tickMs === 0 || ticks * tickMs >= PATIENCE_MS)) return outage ?? "no worker is ready";
  return late ? `no reply came within ${staleness} ticks, which is the staleness` : undefined;
}
