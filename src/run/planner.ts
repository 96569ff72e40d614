import type { EventEmitter } from "node:events";
import { Fault } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { withFields } from "../base/log.js";
import type { Noun } from "../game/game.js";
import { toldApart } from "../game/names.js";
import { describeAct, type OutsideAct } from "../game/outside.js";
import type { BodyId } from "../game/verbs.js";
import { type Character, VISITOR } from "../game/view.js";
import type { Happened, Order, World } from "../game/world.js";
import type { JobQueue } from "../jobs/queue.js";
import { describeRow, failureOf } from "../law/request.js";
import type { History } from "../measure/history.js";
import type { Crossing } from "../schedule/boundary.js";
import { crossBoundary } from "../schedule/boundary.js";
import { inOneTick, LOCKSTEP } from "../schedule/lockstep.js";
import { ordersOf } from "../schedule/plans.js";
import type { WorkerCapacity } from "../schedule/scheduler.js";
import type { ScheduleSettings } from "../schedule/settings.js";
import type { Lease } from "../store/lease.js";
import { nothingUnsaved } from "../store/save.js";
import type { Store } from "../store/store.js";
import type { WaitingAct } from "../store/tables/act.js";
import type { StoredResult } from "../store/tables/pending.js";
import type { ProposalRow } from "../store/tables/proposal.js";
import type { SlotState } from "../store/tables/slot.js";
import type { SavedState } from "../store/tables/world.js";
import { arrivalsIn, sequenceOf } from "./conduct.js";
import { startEnqueuer } from "./enqueuer.js";
import { openInbox } from "./inbox.js";
import { startLockstep } from "./lockstep.js";
import { startMonitor } from "./monitor.js";
import { outageOf } from "./obstacles.js";
import { startPublisher } from "./publisher.js";
import type { Resumed } from "./resume.js";
import { startSaver } from "./saver.js";
import { snapshotOf } from "./state.js";
import type { Status } from "./status.js";

const SAVE_EVERY_MS = 1000;
const CHECKPOINT_TICKS = 100;

export interface PlannerEvents {
  /** A row has been added to the ledger. `words` describes it for a person, such as "plans craft ring, gather". */
  row: [row: ProposalRow, words: string];
  /** A line has passed every check. `speaker` and `hearer` are character ids, and `words` is what was said. */
  spoken: [speaker: BodyId, hearer: BodyId, words: string];
  /** What a player `said` will get no reply. The first three are as they were given, and `why` is for a person to read. */
  unanswered: [speaker: BodyId, hearer: BodyId, words: string, why: string];
  /** A visitor's talk on the page has had its outcome. The visitor is in no cast, so the two above leave it out. */
  visited: [hearer: BodyId, words: string, outcome: { reply: string } | { why: string }];
  /**
   * A request has used up its attempts. `request` is the id that `retry` takes, and `message` gives the cause and the
   * fix.
   */
  failed: [request: number, message: string];
  /** A load or a new game has begun this history. */
  history: [history: History];
}

/** The planner as a game sees it. No method waits for the model or the database. */
export interface Planner {
  /** The tick of the last boundary. */
  readonly tick: number;
  /** What each character on a plan is to do in the coming tick. */
  readonly orders: readonly Order[];
  /** Call it once after each tick. Gives the new `orders`. */
  boundary(happened?: Happened): readonly Order[];
  /** Ticks a second, as declared. Null runs as fast as possible, without calling the model. */
  pace: number | null;
  /** Hold the next tick while this is true: too much work is unsaved, a slot is being loaded, or lockstep awaits an answer. */
  readonly full: boolean;
  /** Aborted, with the cause, if the run cannot go on. */
  readonly failed: AbortSignal;
  readonly events: EventEmitter<PlannerEvents>;
  /** This run's figures so far, and each character's state now. */
  status(): Status;
  /** Saves now, and resolves when that is written. Call it between ticks. */
  save(): Promise<void>;
}

/** What a planner talks to. */
export interface Connections {
  store: Store;
  lease: Lease;
  queue: JobQueue;
  log: Log;
  /** Aborted, with the cause, by whichever part finds that the run cannot go on. */
  failure: AbortController;
  events: EventEmitter<PlannerEvents>;
}

export type PlannerSettings = ScheduleSettings & {
  noun: Noun;
  unsavedTicks: number;
  pace: number | null;
  lockstep: boolean;
};

/** A planner, with what only its owner may do. */
export interface StartedPlanner {
  planner: Planner;
  /** Saves as the planner does, and gives the state that was saved. */
  saveState(): Promise<SlotState>;
  /** Resolves when the next boundary will take in every act that is in the store now. */
  readActs(): Promise<void>;
  /** Says that the clock is holding the world, so that the wait is not taken for a slow pace. */
  held(): void;
  /** Makes the verdict final. Call it before stopping the run's worker. */
  freezeVerdict(): void;
  stop(): void;
}

/** Wraps the pure boundary step in its I/O: results come in from the store, and saves and jobs go out. */
export function startPlanner(
  world: World,
  resumed: Resumed,
  settings: PlannerSettings,
  { store, lease, queue, log, failure, events }: Connections,
): StartedPlanner {
  const { run, state, saves, roster } = resumed;
  const { plans, scheduler } = state;
  const arrived = (result: StoredResult): void => {
    monitor.arrived(result);
    lockstep?.arrived(result);
  };
  const inbox = openInbox(store.sql, lease, log, failure, arrived, resumed);
  const lockstep = settings.lockstep ? startLockstep(scheduler, inbox, { sql: store.sql, queue, log }) : undefined;
  const enqueuer = startEnqueuer(store.sql, queue, scheduler.requests, log);
  const saver = startSaver(store, lease, log, failure, (save, stepRows) => {
    writtenTick = save.world.tick;
    enqueuer.deliver(save.requests);
    for (const row of stepRows) announceRow(row, { asking: null, content: null });
  });
  const monitored = { inbox, saver, enqueuer, declaredPace: () => planner.pace };
  const monitor = startMonitor(world, resumed, settings, monitored, log);
  const publisher = startPublisher(store.sql, run, monitor.assessment, failure);
  const { stats } = monitor;
  // Those who have left stay in it, so that a log line can still name them.
  const everybody = new Map(roster.map((character) => [character.id, character]));
  const everybodyApart = (): readonly Character[] => toldApart([...everybody.values()]);

  let orders: readonly Order[] = ordersOf(plans);
  let unsaved = nothingUnsaved();
  let writtenTick = plans.tick;
  let lastSave = { saves, tick: plans.tick, at: performance.now(), checkpoint: plans.tick };

  // A save that the game asks for may wait behind another, and that is no reason to hold the world.
  const isBehind = (): boolean => saver.backlog > 1 && plans.tick - writtenTick >= settings.unsavedTicks;

  const cross = (happened: Happened): readonly Order[] => {
    const [results, waiting] = [(lockstep ?? inbox).take(), inbox.takeActs()];
    const acts = waiting.map(({ act }) => act);
    const arrivals = arrivalsIn(plans, world, happened, settings.law.verbs);
    const input = lockstep
      ? { results: results.map(inOneTick), capacity: LOCKSTEP }
      : { results, capacity: capacity() };
    const crossing = crossBoundary(state, world, settings, { happened, acts, ...input });
    monitor.crossed(happened, crossing);
    stats.countConduct(sequencesOf(results.filter(({ id }) => crossing.adopted.includes(id))), arrivals);
    orders = crossing.orders;
    keepForSave(crossing, results, waiting);
    announce(crossing, results, acts);

    const wanted = unsaved.requests.length > 0 || performance.now() - lastSave.at >= SAVE_EVERY_MS;
    // In lockstep no later boundary would come to start the save that a request waits for.
    const ready = saver.rested || lockstep?.waiting;
    if ((wanted && ready) || plans.tick - lastSave.tick >= settings.unsavedTicks) startSave();
    if (isBehind() && saver.trouble) {
      const { tick } = plans;
      withFields(log, { tick }).warn(
        `the world is paused at tick ${tick}, until ${store.where} takes its unsaved work`,
      );
    }
    return orders;
  };

  const sequencesOf = (adopted: readonly StoredResult[]): string[] =>
    adopted.flatMap(({ asking, content }) =>
      asking && content && "steps" in content ? sequenceOf(content.steps, settings.law.verbs, asking.view) : [],
    );

  const capacity = (): WorkerCapacity => {
    const tickMs = 1000 / (monitor.pace() ?? Infinity);
    const workers = tickMs === 0 ? 0 : inbox.workers.filter(({ alive, status }) => alive && status.ready).length;
    const outage = outageOf(inbox.workers, monitor.pace())?.message;
    return { workers, tickMs, outage, planTicks: stats.typicalPlanMs && stats.typicalPlanMs / tickMs };
  };

  const keepForSave = (crossing: Crossing, results: readonly StoredResult[], acts: readonly WaitingAct[]): void => {
    const { tick } = plans;
    const { joined } = crossing;
    for (const character of joined) everybody.set(character.id, character);
    if (joined.length > 0) unsaved.cast.push({ tick, joined });
    unsaved.acts.push(...acts.map((act) => ({ ...act, tick })));
    unsaved.memories.push(...crossing.memories);
    unsaved.adoptions.push(...crossing.adopted.map((request) => ({ request, tick })));
    unsaved.dealings.push(...crossing.dealings);
    unsaved.refusals.push(...crossing.refusals);
    unsaved.requests.push(...crossing.requests.map((request) => ({ ...request, run })));
    unsaved.results.push(...results);
  };

  const startSave = (): SavedState => {
    const { tick } = plans;
    const began = performance.now();
    // First, so that nothing has changed if the game's snapshot is refused.
    const snapshot = snapshotOf(plans, world);
    const checkpoint = tick - lastSave.checkpoint >= CHECKPOINT_TICKS;
    const saves = lastSave.saves + 1;
    lastSave = { saves, tick, at: performance.now(), checkpoint: checkpoint ? tick : lastSave.checkpoint };
    const saved = { run, saves, tick, scheduler: structuredClone(scheduler), ...snapshot };
    saver.push({ ...unsaved, counted: stats.take(), world: saved, checkpoint }, performance.now() - began);
    unsaved = nothingUnsaved();
    return saved;
  };

  const saveState = async (): Promise<SlotState> => {
    // An edit is left out, since a load works it out again from the game's settings.
    const acts = inbox.untakenActs.map(({ act }) => act).filter(({ kind }) => kind !== "edit");
    const saved = { ...startSave(), acts };
    await saver.landed();
    await publisher.publish();
    failure.signal.throwIfAborted();
    return saved;
  };

  // Events are emitted in microtasks, so that a listener which throws cannot leave the boundary half crossed.
  const announce = (crossing: Crossing, results: readonly StoredResult[], acts: readonly OutsideAct[]): void => {
    const { tick } = plans;
    for (const act of acts) withFields(log, { tick }).info(`at tick ${tick}, ${describeAct(act, everybodyApart())}`);
    for (const result of results) {
      const message = failureOf(result);
      if (result.row) announceRow(result.row, result);
      else if (message) queueMicrotask(() => events.emit("failed", result.id, message));
    }
    announceTalk(events, crossing);
  };

  const announceRow = (row: ProposalRow, answer: Pick<StoredResult, "asking" | "content">): void =>
    queueMicrotask(() => events.emit("row", row, describeRow(row, answer, settings.law.verbs, everybodyApart())));

  const planner: Planner = {
    get tick() {
      return plans.tick;
    },
    get orders() {
      return orders;
    },
    get full() {
      return isBehind() || lockstep?.waiting === true;
    },
    pace: settings.pace,
    failed: failure.signal,
    events,
    boundary: (happened = {}) => {
      failure.signal.throwIfAborted();
      if (lockstep?.waiting)
        throw new Fault("in lockstep the world waits for an answer. Hold the tick while `full` is true.");
      if (isBehind())
        throw new Fault(`the buffer of unsaved work is full. ${saver.trouble ?? "Wait for the store to catch up."}`);
      return endRunOnError(failure, () => cross(happened));
    },
    status: monitor.status,
    save: async () => void (await saveState()),
  };
  const stop = (): void => {
    lockstep?.close();
    inbox.close();
    enqueuer.close();
    publisher.close();
  };
  return { planner, saveState, readActs: inbox.readActs, held: monitor.held, freezeVerdict: publisher.freeze, stop };
}

/** Emits each line and each lack of a reply, in a microtask of its own. */
export function announceTalk(
  events: EventEmitter<PlannerEvents>,
  { spoken, unanswered }: Pick<Crossing, "spoken" | "unanswered">,
): void {
  for (const { speaker, hearer, words, after = "" } of spoken) {
    if (hearer === VISITOR) queueMicrotask(() => events.emit("visited", speaker, after, { reply: words }));
    else queueMicrotask(() => events.emit("spoken", speaker, hearer, words));
  }
  for (const { speaker, hearer, words, why } of unanswered) {
    if (speaker === VISITOR) queueMicrotask(() => events.emit("visited", hearer, words, { why }));
    else queueMicrotask(() => events.emit("unanswered", speaker, hearer, words, why));
  }
}

/**
 * A tick or a boundary that throws leaves the state half changed. So the run ends, and nothing after the last save is
 * written.
 */
export function endRunOnError<Result>(failure: AbortController, change: () => Result): Result {
  try {
    return change();
  } catch (error) {
    failure.abort(error);
    throw error;
  }
}
