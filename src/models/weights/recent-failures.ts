import type { Choice } from "../choices.js";
import { ModelFailure } from "../failure.js";
import type { Report } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";

const COOLDOWN_MS = 10 * 60_000;

/** Downloads and installs that failed. A worker probes every few seconds, and must not start them again each time. */
export class RecentFailures {
  readonly #failures = new Map<string, { reason: string; at: number }>();

  constructor(readonly report?: Report) {}

  /**
   * Gives undefined if `fetch` fails, or has failed lately. An abort or a `ModelFailure` says nothing about the thing
   * being fetched, so those are thrown and not remembered.
   */
  async attempt<T>(name: string, signal: AbortSignal, fetch: () => Promise<T>): Promise<T | undefined> {
    if (Date.now() - (this.#failures.get(name)?.at ?? -Infinity) < COOLDOWN_MS) return undefined;
    try {
      return await fetch();
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ModelFailure) throw error;
      const reason = oneLine(reasonOf(error));
      this.#failures.set(name, { reason, at: Date.now() });
      this.report?.({ task: `${name} cannot be had: ${reason}` });
      return undefined;
    }
  }

  reason(name: string): string | undefined {
    return this.#failures.get(name)?.reason;
  }

  /** The failure to throw once every choice has been attempted. */
  noneOf(choices: readonly Choice[], fix: string): ModelFailure {
    const reasons = choices.map(({ name }) => `${oneLine(name)} (${this.reason(name)})`).join(", or ");
    return new ModelFailure("model missing", `could not fetch ${reasons}`, fix);
  }
}
