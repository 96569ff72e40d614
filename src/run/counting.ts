import type { Crossing } from "../dispatch/stage.js";
import type { BodyId } from "../law/verbs.js";
import type { Character } from "../law/view.js";
import type { Order } from "../law/world.js";
import type { Due, Lived, Shares } from "../measure/tally.js";
import type { TimedTally } from "../store/tally.js";

export const TALLY_TICKS = 500;

/** Counts who was on plan in each tick, and how each step fared when it fell due. */
export interface Counting {
  /** One tick, driven by these orders, and the boundary after it. */
  count(
    cast: readonly Character[],
    orders: readonly Order[],
    active: readonly BodyId[],
    crossing: Crossing,
    pace: number | null,
  ): void;
  /** The tallies that have changed since this was last called. */
  take(): TimedTally[];
  /** Over this run. */
  shares(): Shares;
}

export function startCounting(fromTick: number): Counting {
  const opening = (from: number): Stretch => ({ from, to: from, pace: null, ms: 0, lived: new Map(), due: new Map() });
  let stretch = opening(fromTick);
  let lastCountAt = performance.now();
  const finished: TimedTally[] = [];
  const run: Lived = [0, 0, 0];

  return {
    count: (cast, orders, active, crossing, pace) => {
      const now = performance.now();
      // Time in which the world was paused is not time that it ran.
      stretch.ms += Math.min(now - lastCountAt, pace ? 5000 / pace : Infinity);
      lastCountAt = now;
      stretch.pace = pace ?? stretch.pace;

      const onPlan = new Set(orders.map(({ character }) => character));
      const acted = new Set(active);
      for (const { id, name } of cast) {
        const lived = entry(stretch.lived, name, (): Lived => [0, 0, 0]);
        for (const counts of [lived, run]) {
          counts[0]++;
          if (onPlan.has(id)) counts[1]++;
          if (onPlan.has(id) && acted.has(id)) counts[2]++;
        }
      }
      const due = (verb: string): Due => entry(stretch.due, verb, (): Due => [0, 0]);
      for (const { step, elapsed } of crossing.orders) if (elapsed === 0) due(step.verb)[0]++;
      for (const { step } of crossing.refusals) if (step) due(step.verb)[1]++;

      if (++stretch.to % TALLY_TICKS > 0) return;
      finished.push(tallyOf(stretch));
      stretch = opening(stretch.to);
    },
    take: () => [...finished.splice(0), ...(stretch.to > stretch.from ? [tallyOf(stretch)] : [])],
    shares: () => ({ on_plan_share: run[1] / (run[0] || 1), active_share: run[2] / (run[0] || 1) }),
  };
}

interface Stretch extends Pick<TimedTally, "from" | "to" | "pace"> {
  ms: number;
  lived: Map<string, Lived>;
  due: Map<string, Due>;
}

function tallyOf({ from, to, pace, ms, lived, due }: Stretch): TimedTally {
  return {
    from,
    to,
    pace,
    seconds: ms / 1000,
    lived: [...lived].map(([name, counts]) => [name, ...counts]),
    due: [...due].map(([verb, counts]) => [verb, ...counts]),
  };
}

function entry<Value>(map: Map<string, Value>, key: string, first: () => Value): Value {
  if (!map.has(key)) map.set(key, first());
  return map.get(key) as Value;
}
