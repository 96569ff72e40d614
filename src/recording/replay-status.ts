import type { Order } from "../game/world.js";
import { total } from "../measure/round.js";
import { USUAL_PACE } from "../run/clock.js";
import { startCounting } from "../run/counting.js";
import { startLiveStats } from "../run/live-stats.js";
import { outcomeOf } from "../run/news.js";
import { figuresOf, type Status } from "../run/status.js";
import type { Crossing } from "../schedule/plans.js";
import { emptyScheduler, noteOutcome, noteSteps } from "../schedule/scheduler.js";
import { standingsOf } from "../schedule/standing.js";
import { scheduleOf } from "../schedule/waiting.js";
import type { Exchange } from "../store/queries/history.js";
import type { RequestResult } from "../store/tables/pending.js";
import type { ProposalRow } from "../store/tables/proposal.js";
import { kindOf } from "../store/tables/request.js";
import type { Header, Recording } from "./recording.js";
import { replay, type Ticking } from "./replay.js";
import { refusalIn } from "./restore.js";

/** One request of a recording: the ticks between which it was open, and how it ended. */
export interface Episode {
  asked: number;
  ended: number;
  /** When its last call ended, in milliseconds of the recording's own day. Only an adopted one has it. */
  adoptedAt?: number;
  news: RequestResult;
}

/** One boundary of a replay, as the run that was recorded saw it. */
export interface ReplayedTick {
  tick: number;
  crossing: Crossing;
  /** Good until the next boundary. */
  status(): Status;
}

export function paceAt({ runs }: Header, tick: number): number {
  return runs.findLast(({ from_tick, pace }) => from_tick <= tick && pace)?.pace ?? USUAL_PACE;
}

/** A replay meets a request only as it is adopted. These say beforehand who is being asked. */
export async function episodesOf(recording: Recording): Promise<Episode[]> {
  const episodes: Episode[] = [];
  for await (const exchange of recording.exchanges()) episodes.push(episodeOf(exchange, recording.header));
  return episodes;
}

/** A replay, with the figures and standings that the run had at each tick. */
export async function* replayWithStatus(
  recording: Recording,
  episodes: readonly Episode[],
  world: Ticking,
): AsyncGenerator<ReplayedTick, undefined> {
  const { law } = recording.header.founding.script;
  const toAsk = episodes.toSorted((a, b) => b.asked - a.asked);
  const toEnd = episodes.toSorted((a, b) => b.ended - a.ended);
  const agenda = emptyScheduler();
  const counting = startCounting(0);
  const gauge = startLiveStats();
  let orders: readonly Order[] = [];

  for await (const { stage, happened, crossing } of replay(recording, world)) {
    const { tick } = stage;
    const pace = paceAt(recording.header, tick);
    counting.count(world.cast(), orders, happened.active ?? [], crossing, pace);
    orders = crossing.orders;

    for (const { news } of takeWhile(toEnd, ({ ended }) => ended <= tick)) {
      gauge.note(news);
      noteOutcome(agenda, outcomeOf(news), tick, law);
    }
    noteSteps(agenda.turns, crossing, tick);
    for (const { news } of takeWhile(toAsk, ({ asked }) => asked <= tick))
      if (news.asking) scheduleOf(agenda.turns, news.asking.self).open = { ...news, kind: news.asking.topic.kind };

    const status = (): Status => ({
      tick,
      ...figuresOf(gauge, counting, law, world.cast().length, pace),
      queued: toEnd.length - toAsk.length,
      workers: [],
      trouble: null,
      standings: standingsOf(agenda.turns, stage, world, law, undefined),
    });
    yield { tick, crossing, status };
  }
}

function episodeOf(exchange: Exchange, header: Header): Episode {
  const { request, tick, asking, adopted, shown } = exchange;
  const kind = kindOf(exchange);
  const refusal = refusalIn(exchange, header);
  const last = exchange.calls.at(-1);
  const calls = exchange.calls.map(({ prompt: _long, recall: _too, message = null, ...times }) => ({
    ...times,
    kind,
    message,
  }));
  // The gauge and the agenda read no more of a row than its kind and verdict.
  const row = exchange.row && ({ kind, verdict: refusal ? "refused" : "accepted", ...refusal } as ProposalRow);
  const busyTicks = Math.ceil((total(calls.map(({ busy_ms }) => busy_ms)) * paceAt(header, tick)) / 1000);
  return {
    asked: tick,
    ended: adopted ?? tick + 1 + busyTicks,
    adoptedAt: adopted !== null && last ? Date.parse(last.started_at) + last.busy_ms : undefined,
    news: { request, ending: last?.failure ? "failed" : "done", asking, row, current: adopted !== null, shown, calls },
  };
}

/** Takes from the end of the stack. */
function takeWhile<Item>(stack: Item[], due: (item: Item) => boolean): Item[] {
  return stack.splice(stack.findLastIndex((item) => !due(item)) + 1).reverse();
}
