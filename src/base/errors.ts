/** Something that the user can mend. Its message is one line with the cause and the fix, shown with no stack trace. */
export class Fault extends Error {}

/** A wrong call or config, as against a failure or a refusal. */
export class Misuse extends Fault {}

export function messageOf(error: unknown): string {
  // A connection refused on every address of a host is an AggregateError with no message of its own.
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
