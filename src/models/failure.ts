/** What to do about each way that a call can fail. `outage` means that no call can work until something changes. */
export const FAILURES = {
  unreachable: "outage",
  "timed out": "passing",
  busy: "passing",
  "model missing": "outage",
  "out of memory": "outage",
  "prompt too long": "permanent",
  "bad request": "permanent",
  "broken reply": "passing",
} as const;

export type FailureName = keyof typeof FAILURES;

/** A call that brought no answer. Its message is one line, "name: cause. fix", and holds no secret. */
export class ModelFailure extends Error {
  constructor(
    readonly failure: FailureName,
    cause: string,
    fix: string,
    /** How long the server asked us to stay away. */
    readonly retryAfterMs?: number,
  ) {
    super(`${failure}: ${cause}. ${fix}`);
  }
}
