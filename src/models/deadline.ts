/** A timer any longer than this fires at once. */
const LONGEST_MS = 2 ** 31 - 1;

export interface Deadline {
  ms: number;
  /** What is thrown when the time is up. */
  error(): Error;
}

/**
 * Runs `work` until the deadline passes or one of `signals` aborts. Either aborts the signal that `work` was given,
 * and rejects at once, without waiting for `work` to notice. (AbortSignal.any leaks on long-lived signals in Node 20.)
 */
export async function abortable<T>(
  signals: readonly AbortSignal[],
  deadline: Deadline | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (const signal of signals) signal.throwIfAborted();
  const stop = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
  });
  const forward = (event: Event): void => stop.abort((event.target as AbortSignal).reason);
  for (const signal of signals) signal.addEventListener("abort", forward);
  const timer = deadline && setTimeout(() => stop.abort(deadline.error()), Math.min(deadline.ms, LONGEST_MS));
  try {
    return await Promise.race([stopped, work(stop.signal)]);
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener("abort", forward);
  }
}
