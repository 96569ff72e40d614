import type { Law } from "../law/rules.js";
import { keepRecent } from "../measure/recent.js";
import { total } from "../measure/round.js";
import { type ActivePlan, endOf, type PlanState } from "../schedule/plans.js";

/** Follows plans from their adoption to their end. */
export interface PlanLengths {
  /** Call it after each boundary. */
  update(plans: PlanState): void;
  /** The mean ticks that recent plans lasted. One that is still going counts as if it ran its course. */
  mean(): number | null;
}

export function watchPlanLengths(law: Law): PlanLengths {
  let going = new Map<number, { plan: ActivePlan; adopted: number }>();
  let ended: { tick: number; ticks: number }[] = [];
  return {
    update: ({ active, tick }) => {
      const before = going;
      going = new Map(active.map((plan) => [plan.request, before.get(plan.request) ?? { plan, adopted: plan.since }]));
      for (const [request, { plan, adopted }] of before) {
        if (going.has(request)) continue;
        // A plan that the next one replaced was not too short, so it counts in full.
        const end = active.some(({ self }) => self === plan.self) ? endOf(plan, law) : tick;
        ended = keepRecent([...ended, { tick, ticks: end - adopted }], tick);
      }
    },
    mean: () => {
      const expected = [...going.values()].map(({ plan, adopted }) => endOf(plan, law) - adopted);
      const all = [...ended.map(({ ticks }) => ticks), ...expected];
      return all.length > 0 ? total(all) / all.length : null;
    },
  };
}
