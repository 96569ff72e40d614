// How far back "now" reaches.

import { spreadOf } from "./spread.js";
import { isPlanAnswer, type TimedCalls } from "./workload.js";

/** Two waves of embedding, so that the round does not jump with each. */
export const RECENT_TICKS = 500;
/** A slow model's figures reach further back, to have this many plans to go by. */
const FEWEST_PLANS = 10;
const MOST_KEPT = 1000;
/** The model's speed has changed once this many plans in a row took `by` times as long as was usual, or as short. */
const CHANGE = { plans: 6, by: 2.5 };

/** One call, with the tick at which its request was made. */
export type RecentCall = TimedCalls & { tick: number };

/** Drops the oldest items, while they are from before the recent ticks and enough plans are left without them. */
export function keepRecent<Item extends { tick: number }>(
  items: readonly Item[],
  now: number,
  isPlan: (item: Item) => boolean = () => true,
): Item[] {
  const firstRecent = items.findIndex(({ tick }) => tick >= now - RECENT_TICKS);
  const firstNeeded = items.flatMap((item, at) => (isPlan(item) ? at : [])).at(-FEWEST_PLANS) ?? 0;
  return items.slice(firstRecent < 0 ? firstNeeded : Math.min(firstRecent, firstNeeded)).slice(-MOST_KEPT);
}

/** The calls that say how quick the model is now. None is from before its speed last changed. */
export function recentCalls(calls: readonly RecentCall[], now: number): RecentCall[] {
  const recent = keepRecent(calls, now, isPlanAnswer);
  const plans = recent.filter(isPlanAnswer);
  const [before, latest] = [plans.slice(0, -CHANGE.plans), plans.slice(-CHANGE.plans)];
  const [was, is] = [before, latest].map((some) => spreadOf(some.map(({ busy_ms }) => busy_ms)));
  // A quick worker's plans beside a slow one's are no change.
  const sameWorkers = before.every(({ worker }) => latest.some((plan) => plan.worker === worker));
  const changed = was && is && sameWorkers && (is.least > was.median * CHANGE.by || is.most < was.median / CHANGE.by);
  return changed ? recent.slice(recent.indexOf(latest[0] as RecentCall)) : recent;
}
