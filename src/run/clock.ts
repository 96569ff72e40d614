import { setImmediate as breathe } from "node:timers/promises";
import { nap } from "../base/wait.js";
import type { Happened, Order } from "../game/world.js";
import { endRunOnError, type Planner } from "./planner.js";

/** Ticks a second. */
export const USUAL_PACE = 10;

/** How long ticks may run back to back before timers and sockets get a turn. */
const BURST_MS = 10;
/** The clock catches up by at most this much, as after the machine has slept. The rest of the lost time is skipped. */
const MOST_BEHIND_MS = 1000;
const WAIT_MS = 20;
/** Lockstep waits for every answer, so this is short. Any shorter, and the waking takes time from the model. */
const FULL_WAIT_MS = 5;

export interface Running {
  /** How many ticks to run. Without it, the clock runs until the signal is aborted. */
  ticks?: number;
  signal?: AbortSignal;
  /** Called after each boundary, with how late its tick began. */
  onTick?: (lateMs: number) => void;
}

/** Paces a world. While it is `paused` nobody new is asked, so the model server is left alone. */
export interface Clock {
  paused: boolean;
  /** False for a game with a loop of its own, which this clock cannot pause. */
  readonly used: boolean;
  /** Runs one tick, if the clock is paused. */
  step(): void;
  /** Calls `tick` at the planner's pace, and crosses the boundary after each. */
  run(tick: (orders: readonly Order[]) => Happened, options?: Running): Promise<void>;
}

/** `onHold` is called whenever a tick is held back. In `lockstep` the answers set the pace. */
export function startClock(planner: Planner, failure: AbortController, onHold: () => void, lockstep: boolean): Clock {
  const tickMs = (): number => (lockstep ? 0 : 1000 / (planner.pace ?? Infinity));
  let steps = 0;
  const clock: Clock & { used: boolean } = {
    paused: false,
    used: false,
    step: () => {
      if (clock.paused) steps++;
    },
    run: async (tick, { ticks = Infinity, signal, onTick } = {}) => {
      clock.used = true;
      // Counted down, since a load moves the planner's tick.
      let left = ticks;
      let due = performance.now();
      let breathedAt = due;
      let savedAt = planner.tick;
      while (left > 0 && !signal?.aborted) {
        planner.failed.throwIfAborted();
        const now = performance.now();
        if (planner.full || (clock.paused && steps === 0)) {
          onHold();
          if (!planner.full && savedAt !== planner.tick) planner.save().catch(() => {});
          savedAt = planner.tick;
          await nap(planner.full ? FULL_WAIT_MS : WAIT_MS);
          due = performance.now();
        } else if (now < due) {
          // In short naps, so that a stop or a new pace is noticed however slow the old one.
          await nap(Math.min(due - now, 10 * WAIT_MS));
          breathedAt = performance.now();
          due = Math.min(due, breathedAt + tickMs());
        } else if (now - breathedAt > BURST_MS) {
          await breathe();
          breathedAt = performance.now();
        } else {
          left--;
          steps = Math.max(0, steps - 1);
          planner.boundary(endRunOnError(failure, () => tick(planner.orders)));
          onTick?.(now - due);
          due = Math.max(due, now - MOST_BEHIND_MS) + tickMs();
        }
      }
    },
  };
  return clock;
}
