import { setTimeout as sleep } from "node:timers/promises";

/** Sleeps, but wakes without an error if the signal is aborted. */
export async function nap(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}

/** The promise's value, or nothing if that takes longer than `ms`. */
export async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([promise, nap(ms, timer.signal).then(() => undefined)]);
  } finally {
    timer.abort();
  }
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(), { once: true }));
}
