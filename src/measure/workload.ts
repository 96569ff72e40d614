import { splitOf, together, type Workload } from "./round.js";

/** Where the time of one call went, or of several alike added up. */
export interface CallTime {
  worker: string;
  kind: string;
  failure: string | null;
  busy_ms: number;
  load_ms: number;
  embed_ms: number;
  prompt_ms: number;
  output_ms: number;
}

/** One worker's workload, and when it began and ended, in milliseconds on one clock. */
export interface WorkerLoad extends Workload {
  worker: string;
  began: number;
  ended: number;
}

export type TimedCalls = CallTime & { calls: number; began: number; ended: number };

export function isPlanAnswer({ kind, failure }: CallTime): boolean {
  return kind === "plan" && failure === null;
}

function workloadOf(call: TimedCalls): Workload {
  const all = (part: string): Workload => ({ plans: 0, spent: splitOf((name) => (name === part ? call.busy_ms : 0)) });
  if (call.failure !== null) return all("failed");
  if (call.kind !== "plan" && call.kind !== "embed") return all("talk");
  const known = { load: call.load_ms, embed: call.embed_ms, prompt: call.prompt_ms, output: call.output_ms };
  const rest = call.busy_ms - known.load - known.embed - known.prompt - known.output;
  return { plans: call.kind === "plan" ? call.calls : 0, spent: { ...known, talk: 0, failed: 0, rest } };
}

export function loadsOf(calls: readonly TimedCalls[]): WorkerLoad[] {
  return [...new Set(calls.map(({ worker }) => worker))].map((worker) => {
    const own = calls.filter((call) => call.worker === worker);
    const began = own.reduce((first, call) => Math.min(first, call.began), Infinity);
    const ended = own.reduce((last, call) => Math.max(last, call.ended), 0);
    return { worker, began, ended, ...together(own.map(workloadOf)) };
  });
}

const GONE_AFTER_MS = 60_000;

/**
 * The workers that were still working at the end. Counting one that had left or been replaced would overstate the rate.
 */
export function currentWorkers(shifts: readonly WorkerLoad[]): WorkerLoad[] {
  const answering = shifts.filter(({ plans }) => plans > 0);
  const lastBegan = Math.max(...answering.map(({ began }) => began));
  const lastEnded = Math.max(...answering.map(({ ended }) => ended));
  return shifts.filter(({ ended }) => ended >= Math.max(lastBegan, lastEnded - GONE_AFTER_MS));
}
