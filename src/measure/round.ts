/** Where a worker's time goes. `talk` is all that speech and reflection take. */
export const PARTS = ["load", "embed", "prompt", "output", "talk", "failed", "rest"] as const;

export type Split = Record<(typeof PARTS)[number], number>;

export const PART_LABELS: Record<keyof Split, string> = {
  load: "loading a model",
  embed: "embedding",
  prompt: "reading the prompt",
  output: "writing the plan",
  talk: "speech and reflection",
  failed: "failed calls",
  rest: "the rest",
};

/** What one worker did: the plan answers that it got, and all the milliseconds that it was busy. */
export interface Workload {
  plans: number;
  spent: Split;
}

/** What a world asks of its workers. */
export interface Demand {
  characters: number;
  /** Ticks a second. */
  pace: number;
  horizon: number;
}

export interface Round {
  /** A worker's busy time for each plan answer, and its parts. */
  plan_ms: number;
  split_ms: Split;
  workers: number;
  round_seconds: number;
  round_ticks: number;
  share_at_most: number;
  /**
   * The largest cast whose round fits the horizon. The next three are other ways to make it fit, each enough by itself.
   */
  capacity: number;
  pace_that_fits: number;
  horizon_that_fits: number;
  workers_that_fit: number;
}

export function splitOf(part: (name: keyof Split) => number): Split {
  return Object.fromEntries(PARTS.map((name) => [name, part(name)])) as Split;
}

export function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}

export function busyMs({ spent }: Workload): number {
  return total(Object.values(spent));
}

export function together(workloads: readonly Workload[]): Workload {
  return {
    plans: total(workloads.map(({ plans }) => plans)),
    spent: splitOf((part) => total(workloads.map(({ spent }) => spent[part]))),
  };
}

/** The time that the workers together need to give every character one plan. Null until a plan has been answered. */
export function roundOf(workers: readonly Workload[], { characters, pace, horizon }: Demand): Round | null {
  const answering = workers.filter((worker) => worker.plans > 0 && busyMs(worker) > 0);
  if (answering.length === 0) return null;
  const all = together(workers);
  const plansPerSecond = total(answering.map((worker) => (1000 * worker.plans) / busyMs(worker)));
  const seconds = characters / plansPerSecond;
  const ticks = seconds * pace;
  return {
    plan_ms: busyMs(all) / all.plans,
    split_ms: splitOf((part) => all.spent[part] / all.plans),
    workers: answering.length,
    round_seconds: seconds,
    round_ticks: ticks,
    share_at_most: Math.min(1, horizon / ticks),
    capacity: Math.floor((plansPerSecond * horizon) / pace),
    pace_that_fits: horizon / seconds,
    horizon_that_fits: Math.ceil(ticks),
    workers_that_fit: Math.ceil((answering.length * ticks) / horizon),
  };
}
