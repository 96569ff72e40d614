import { addAbortListener } from "node:events";

/** A timer any longer than this fires at once. */
const LONGEST_MS = 2 ** 31 - 1;

export interface Deadline {
  ms: number;
  /** What is thrown when the time is up. */
  error(): Error;
}

/**
 * Runs `work` until the deadline passes or one of `signals` aborts. Either aborts the signal that `work` was given,
 * and rejects at once, without waiting for `work` to notice.
 */
export async function abortable<T>(
  signals: readonly AbortSignal[],
  deadline: Deadline | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const signal = AbortSignal.any([...signals, late.signal]);
  signal.throwIfAborted();
  const stopped = Promise.withResolvers<never>();
  const listener = addAbortListener(signal, () => stopped.reject(signal.reason));
  const timer = deadline && setTimeout(() => late.abort(deadline.error()), Math.min(deadline.ms, LONGEST_MS));
  try {
    return await Promise.race([stopped.promise, work(signal)]);
  } finally {
    clearTimeout(timer);
    listener[Symbol.dispose]();
  }
}
