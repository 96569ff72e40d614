import { EventEmitter } from "node:events";
import { Fault } from "../base/errors.js";
import type { Log } from "../base/log.js";
import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { Happened, Order, World } from "../game/world.js";
import type { JobQueue } from "../jobs/queue.js";
import type { Answered } from "../law/request.js";
import { crossBoundary, ordersOf, type PlanState, type Script } from "../schedule/plans.js";
import {
  nextRequests,
  noteCrossing,
  noteOutcome,
  type Policy,
  type SchedulerState,
  type WorkerCapacity,
} from "../schedule/scheduler.js";
import { standingsOf } from "../schedule/standing.js";
import type { Lease } from "../store/lease.js";
import { nothingUnsaved } from "../store/save.js";
import type { Store } from "../store/store.js";
import type { RequestResult } from "../store/tables/pending.js";
import type { ProposalRow } from "../store/tables/proposal.js";
import { startCounting } from "./counting.js";
import { startEnqueuer } from "./enqueuer.js";
import { openInbox } from "./inbox.js";
import { startLiveStats } from "./live-stats.js";
import { answerIn, arrivalOf, outcomeOf } from "./news.js";
import { startSaver } from "./saver.js";
import { snapshotOf } from "./state.js";
import { figuresOf, outageOf, type Status } from "./status.js";
import { answerInWords, verdictInWords } from "./words.js";

const SAVE_EVERY_MS = 1000;
const CHECKPOINT_TICKS = 100;

export interface PlannerEvents {
  /** A row is in the ledger. `words` says what it comes to. */
  row: [row: ProposalRow, words: string];
  /** A line has passed every check, and is said aloud. */
  spoken: [speaker: BodyId, hearer: BodyId, words: string];
  /** A request has run out of attempts. */
  failed: [request: number, message: string];
}

/** The planner as a game sees it. No method waits for the model or the database. */
export interface Planner {
  readonly tick: number;
  /** What each character on a plan is to do in the coming tick. */
  readonly orders: readonly Order[];
  /** Call it once after each tick. Gives the new `orders`. */
  boundary(happened?: Happened): readonly Order[];
  /** Ticks a second. Null asks nobody. */
  pace: number | null;
  /** The buffer of unsaved work is full: hold the next tick until this is false again. */
  readonly full: boolean;
  /** Aborted, with the cause, if the run cannot go on. */
  readonly failed: AbortSignal;
  readonly events: EventEmitter<PlannerEvents>;
  status(): Status;
  /** Saves now, and resolves when that has landed. Call it between ticks. */
  save(): Promise<void>;
}

export interface Resumed {
  run: number;
  saves: number;
  stage: PlanState;
  agenda: SchedulerState;
}

export interface Wiring {
  store: Store;
  lease: Lease;
  queue: JobQueue;
  log: Log;
  failure: AbortController;
}

/** What this run goes by. */
export interface Terms {
  script: Script;
  policy: Policy;
  pace: number | null;
  /** The most ticks that may go unsaved before the world pauses. */
  unsavedTicks: number;
}

/** The boundary loop: save, ask, adopt. `stop` ends its reading and enqueueing. */
export function startPlanner(
  world: World,
  resumed: Resumed,
  terms: Terms,
  wiring: Wiring,
): { planner: Planner; stop(): void } {
  const { run, stage, agenda } = resumed;
  const { script, policy } = terms;
  const { law } = script;
  const { store, lease, log, failure } = wiring;
  const events = new EventEmitter<PlannerEvents>();
  const inbox = openInbox(store.sql, lease, log, failure);
  const enqueuer = startEnqueuer(store.sql, wiring.queue, agenda.requests, log);
  const saver = startSaver(store, lease, log, failure, (save, stepRefusals) => {
    enqueuer.deliver(save.requests);
    for (const row of stepRefusals) announce(row);
  });
  const counting = startCounting(stage.tick);
  const gauge = startLiveStats();

  let orders: readonly Order[] = ordersOf(stage);
  let unsaved = nothingUnsaved();
  let cast: readonly Character[] = [];
  let last = { saves: resumed.saves, tick: stage.tick, at: performance.now(), checkpoint: stage.tick };

  const noteCast = (): readonly Character[] => {
    if (cast === world.cast()) return cast;
    cast = world.cast();
    const present = new Map(cast.map((character) => [character.id, character]));
    unsaved.joined = [...unsaved.joined.filter(({ id }) => !present.has(id)), ...cast];
    stage.cursors = stage.cursors.filter(({ self }) => present.has(self));
    return cast;
  };

  const seal = (): void => {
    const { tick } = stage;
    const checkpoint = tick - last.checkpoint >= CHECKPOINT_TICKS;
    last = { saves: last.saves + 1, tick, at: performance.now(), checkpoint: checkpoint ? tick : last.checkpoint };
    const saved = { run, saves: last.saves, tick, asking: structuredClone(agenda), ...snapshotOf(stage, world) };
    saver.push({ ...unsaved, counted: counting.take(), world: saved, checkpoint });
    unsaved = nothingUnsaved();
  };

  const crew = (): WorkerCapacity => {
    const tickMs = 1000 / (planner.pace ?? Infinity);
    const workers = tickMs === 0 ? 0 : inbox.workers.filter(({ alive, status }) => alive && status.ready).length;
    return { workers, tickMs, planTicks: gauge.typicalPlanMs && gauge.typicalPlanMs / tickMs };
  };

  // Later, so that a listener which throws cannot leave the boundary half crossed.
  const announce = (row: ProposalRow, answered?: Answered): void =>
    queueMicrotask(() =>
      events.emit(
        "row",
        row,
        answered && !row.failed ? answerInWords(answered, law, cast) : `${row.kind} ${verdictInWords(row)}`,
      ),
    );

  const hear = (news: RequestResult): void => {
    const { request, ending, row } = news;
    const outcome = outcomeOf(news);
    gauge.note(news);
    noteOutcome(agenda, outcome, stage.tick, law);
    unsaved.news.push({ request, ending });
    if (row) announce(row, answerIn(news));
    else if (outcome.failure) queueMicrotask(() => events.emit("failed", request, outcome.failure as string));
  };

  const cross = (happened: Happened): readonly Order[] => {
    const present = noteCast();
    const news = inbox.take();
    const arrivals = news.flatMap(arrivalOf).filter(({ self }) => present.some(({ id }) => id === self));
    const crossing = crossBoundary(stage, world, script, happened, arrivals);
    const { tick } = stage;
    counting.count(present, orders, happened.active ?? [], crossing, planner.pace);
    orders = crossing.orders;

    unsaved.memories.push(...crossing.memories);
    unsaved.adoptions.push(...arrivals.map(({ request }) => ({ request, tick })));
    unsaved.refusals.push(...crossing.refusals);
    news.forEach(hear);
    for (const { speaker, hearer, words } of crossing.spoken)
      queueMicrotask(() => events.emit("spoken", speaker, hearer, words));
    noteCrossing(agenda, crossing, happened, tick, policy);
    unsaved.requests.push(
      ...nextRequests(agenda, stage, world, crew(), policy).map((request) => ({ ...request, run, tick })),
    );

    const wanted = unsaved.requests.length > 0 || performance.now() - last.at >= SAVE_EVERY_MS;
    if ((wanted && saver.backlog === 0) || tick - last.tick >= terms.unsavedTicks) seal();
    if (planner.full && saver.trouble)
      log.warn(`the world is paused at tick ${tick}, until ${store.where} takes its unsaved work`);
    return orders;
  };

  const status = (): Status => {
    const outage = outageOf(inbox.workers, planner.pace);
    return {
      tick: stage.tick,
      ...figuresOf(gauge, counting, law, world.cast().length, planner.pace),
      queued: Object.values(agenda.turns).filter(({ open }) => open).length + (agenda.wave.open === undefined ? 0 : 1),
      workers: inbox.workers,
      trouble: saver.trouble ?? outage ?? null,
      standings: standingsOf(agenda.turns, stage, world, law, saver.trouble ?? outage),
    };
  };

  const planner: Planner = {
    get tick() {
      return stage.tick;
    },
    get orders() {
      return orders;
    },
    get full() {
      return saver.backlog > 1;
    },
    pace: terms.pace,
    failed: failure.signal,
    events,
    boundary: (happened = {}) => {
      failure.signal.throwIfAborted();
      if (planner.full)
        throw new Fault(`the buffer of unsaved work is full. ${saver.trouble ?? "Wait for the store to catch up."}`);
      return wholeOrNotAtAll(failure, () => cross(happened));
    },
    status,
    save: async () => {
      noteCast();
      seal();
      await saver.landed();
      failure.signal.throwIfAborted();
    },
  };
  const stop = (): void => {
    inbox.close();
    enqueuer.close();
  };
  return { planner, stop };
}

/** A tick or a boundary that throws is half done, so it ends the run, and the last whole save stands. */
export function wholeOrNotAtAll<Result>(failure: AbortController, change: () => Result): Result {
  try {
    return change();
  } catch (error) {
    failure.abort(error);
    throw error;
  }
}
