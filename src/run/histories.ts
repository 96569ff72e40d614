import { EventEmitter } from "node:events";
import { Fault } from "../base/errors.js";
import type { Guarded } from "../game/guard.js";
import type { Edit } from "../game/outside.js";
import type { Said, World } from "../game/world.js";
import { describeHistory } from "../measure/history.js";
import { listSlots, type Slot, type StoredSlot } from "../store/tables/slot.js";
import type { SavedInHistory } from "../store/tables/world.js";
import {
  announceTalk,
  type Connections,
  type Planner,
  type PlannerEvents,
  type PlannerSettings,
  type StartedPlanner,
  startPlanner,
} from "./planner.js";
import { beginHistory, type Resumed } from "./resume.js";
import { checkedSlotName, fillSlot, findSlot, removeSlot } from "./slots.js";

/** Save slots and new games. These take effect in the order in which they were called. */
export interface Slots {
  /** Saves now, and resolves when that is written. Call it between ticks. */
  save(): Promise<void>;
  /** The same, and also keeps the save in the slot of this name, in place of any that was there. */
  save(name: string): Promise<Slot>;
  /** Every slot, newest first. */
  saves(): Promise<Slot[]>;
  deleteSave(name: string): Promise<void>;
  /**
   * Goes back to a slot, and leaves behind all that has happened since. `full` is true until it has resolved, and `world`
   * is then a new object, made from the slot's snapshot.
   */
  load(name: string): Promise<void>;
  /** As `load`, but from tick 0 with a new world, in which nobody remembers anything. The slots stay. */
  newGame(): Promise<void>;
}

/** A game's world, as the game made it and as the planner sees it. */
export interface MadeWorld<Own extends World> {
  world: Own;
  guarded: Guarded;
  /** What the game's settings now ask of it. */
  edit: Edit | undefined;
}

/** A planner that outlasts its runs, with what only its owner may do. */
export interface Histories<Own extends World>
  extends Pick<StartedPlanner, "readActs" | "held" | "freezeVerdict" | "stop"> {
  planner: Omit<Planner, "save"> & Slots & { readonly world: Own };
  /** The run that is being played. */
  current(): MadeWorld<Own> & { resumed: Resumed };
}

/** Plays one history at a time. Each begins with a run of its own, so that no state of the last one can reach it. */
export function playHistories<Own extends World>(
  first: MadeWorld<Own> & { resumed: Resumed },
  makeWorld: (saved: SavedInHistory | undefined) => Promise<MadeWorld<Own>>,
  settings: PlannerSettings,
  connections: Omit<Connections, "events">,
): Histories<Own> {
  const { store, log, failure } = connections;
  const events = new EventEmitter<PlannerEvents>();
  const start = (made: typeof first, pace: number | null): typeof first & StartedPlanner => ({
    ...made,
    ...startPlanner(made.guarded, made.resumed, { ...settings, pace }, { ...connections, events }),
  });
  let run = start(first, settings.pace);
  let queue: Promise<unknown> = Promise.resolve();
  /** Loads and new games that have been asked for, and whether one is under way. */
  const switches = { waiting: 0, begun: false };

  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  };

  // Nothing changes until `beginHistory` commits, so after any error before that the old history plays on.
  const switchTo = async (slot: StoredSlot | undefined): Promise<void> => {
    await run.planner.save();
    const made = await makeWorld(slot);
    const { workers } = run.planner.status();
    // A game that has gone back to the slot may be waiting for what was owed there, too.
    const owed = [...(run.resumed.state.scheduler.replies ?? []), ...(slot?.scheduler.replies ?? [])];
    const resumed = { ...(await beginHistory(store, slot, { world: made.guarded, edit: made.edit })), workers };
    run.stop();
    run = start({ ...made, resumed }, run.planner.pace);
    log.info(`playing ${describeHistory(resumed.history)}`);
    queueMicrotask(() => events.emit("history", resumed.history));
    const why = slot ? "a saved game was loaded" : "a new game was started";
    announceTalk(events, { spoken: [], unanswered: distinct(owed).map((said) => ({ ...said, why })) });
  };

  const switchInTurn = (find: () => Promise<StoredSlot | undefined>): Promise<void> => {
    switches.waiting++;
    return inTurn(async () => {
      switches.begun = true;
      try {
        await switchTo(await find());
      } finally {
        switches.waiting--;
        switches.begun = false;
      }
    });
  };

  const saveInto = async (name: string): Promise<Slot> => {
    // The state is taken before the game can tick again, unless it is about to be replaced.
    const taken = switches.waiting === 0 ? run.saveState() : undefined;
    taken?.catch(() => {});
    return inTurn(async () => fillSlot(store.sql, name, await (taken ?? run.saveState())));
  };

  async function save(): Promise<void>;
  async function save(name: string): Promise<Slot>;
  async function save(name?: string): Promise<unknown> {
    if (name !== undefined) return saveInto(checkedSlotName(name));
    return switches.waiting === 0 ? run.planner.save() : inTurn(() => run.planner.save());
  }

  return {
    planner: {
      get tick() {
        return run.planner.tick;
      },
      get orders() {
        return run.planner.orders;
      },
      get world() {
        return run.world;
      },
      get full() {
        return switches.waiting > 0 || run.planner.full;
      },
      get pace() {
        return run.planner.pace;
      },
      set pace(pace) {
        run.planner.pace = pace;
      },
      failed: failure.signal,
      events,
      boundary: (happened = {}) => {
        if (switches.begun) throw new Fault("a load or a new game is under way. Wait for it before the next tick.");
        return run.planner.boundary(run.guarded.admit(happened, run.planner.tick));
      },
      status: () => run.planner.status(),
      save,
      saves: () => inTurn(() => listSlots(store.sql)),
      deleteSave: (name) => inTurn(() => removeSlot(store.sql, name)),
      load: (name) => switchInTurn(() => findSlot(store.sql, name)),
      newGame: () => switchInTurn(async () => undefined),
    },
    current: () => run,
    readActs: () => run.readActs(),
    held: () => run.held(),
    freezeVerdict: () => run.freezeVerdict(),
    stop: () => run.stop(),
  };
}

function distinct(said: readonly Said[]): Said[] {
  return [...new Map(said.map((one) => [`${one.speaker} ${one.hearer} ${one.words}`, one])).values()];
}
