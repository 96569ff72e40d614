// In lockstep the scheduler is told that one worker answers each request within one tick, whatever it really took.
// The world is held to make that true, and so nothing that the scheduler decides depends on the machine.

import type { RequestResult } from "../law/request.js";
import type { WorkerCapacity } from "./scheduler.js";

export const LOCKSTEP: WorkerCapacity = { workers: 1, tickMs: 100, planTicks: undefined };

/** The result as if it had come of its last call alone, and that had taken one tick. */
export function inOneTick(result: RequestResult): RequestResult {
  return { ...result, calls: result.calls.slice(-1).map((call) => ({ ...call, busy_ms: LOCKSTEP.tickMs })) };
}
