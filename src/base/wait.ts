import { setTimeout as sleep } from "node:timers/promises";
import pTimeout from "p-timeout";

/** Sleeps, but wakes without an error if the signal is aborted. */
export async function nap(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}

/** The promise's value, or undefined if it takes longer than `ms`. */
export function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  return pTimeout(promise, { milliseconds: ms, message: false });
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(), { once: true }));
}
