import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { Order } from "../game/world.js";
import { type Due, type Lived, type Shares, STRETCH_TICKS, type Stretch, sharesOf } from "../measure/tally.js";
import type { Crossing } from "../schedule/boundary.js";
import type { Counted } from "../store/tables/tally.js";

/** Counts who was on plan in each tick of one run, and how each step fared when it fell due. */
export interface Counting {
  /** The ticks that were driven by these orders, and the boundary after them. */
  count(
    cast: readonly Character[],
    orders: readonly Order[],
    active: readonly BodyId[],
    crossing: Crossing,
    pace: number | null,
  ): void;
  /** The sequences of the plans that a boundary adopted, and whether each walk that it finished arrived. */
  countConduct(sequences: readonly string[], arrivals: readonly boolean[]): void;
  /** A copy for a save, with the stretches that have changed and the plans adopted since this was last called. */
  take(): Counted;
  shares(): Shares;
}

export function startCounting(fromTick: number): Counting {
  const opening = (from: number): Stretch => ({ from, to: from, pace: null, seconds: 0, lived: [0, 0, 0] });
  let stretch = opening(fromTick);
  let lastCountAt = performance.now();
  const finished: Stretch[] = [];
  const lived = new Map<BodyId, Lived>();
  const due = new Map<string, Due>();
  const totals = { plans: 0, walks: 0, walks_arrived: 0 };
  const unsaved: string[] = [];
  const dueOf = (verb: string): Due => entry(due, verb, [0, 0]);

  return {
    count: (cast, orders, active, crossing, pace) => {
      const [now, { ticks }] = [performance.now(), crossing];
      // Time in which the world was paused is not time that it ran.
      stretch.seconds += Math.min((now - lastCountAt) / 1000, pace ? (ticks + 4) / pace : Infinity);
      lastCountAt = now;
      stretch.pace = pace ?? stretch.pace;

      const onPlan = new Set(orders.map(({ character }) => character));
      const acted = new Set(active);
      for (const { id } of cast) {
        for (const counts of [entry(lived, id, [0, 0, 0]), stretch.lived]) {
          counts[0] += ticks;
          if (onPlan.has(id)) counts[1] += ticks;
          if (onPlan.has(id) && acted.has(id)) counts[2] += ticks;
        }
      }
      for (const { step, elapsed } of crossing.orders) if (elapsed === 0) dueOf(step.verb)[0]++;
      for (const { step } of crossing.refusals) if (step) dueOf(step.verb)[1]++;

      stretch.to += ticks;
      if (stretch.to % STRETCH_TICKS >= ticks) return;
      finished.push(stretch);
      stretch = opening(stretch.to);
    },
    countConduct: (sequences, arrivals) => {
      unsaved.push(...sequences);
      totals.plans += sequences.length;
      totals.walks += arrivals.length;
      totals.walks_arrived += arrivals.filter(Boolean).length;
    },
    take: () => ({
      sequences: unsaved.splice(0),
      tally: {
        ...totals,
        lived: [...lived].map(([id, counts]) => [id, ...counts]),
        due: [...due].map(([verb, counts]) => [verb, ...counts]),
      },
      stretches: [...finished.splice(0), ...(stretch.to > stretch.from ? [structuredClone(stretch)] : [])],
    }),
    shares: () => sharesOf([...lived.values()]),
  };
}

function entry<Key, Value>(map: Map<Key, Value>, key: Key, first: NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, first);
  return map.get(key) as Value;
}
