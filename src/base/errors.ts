/** A problem that the user can fix. Its message is one line with the cause and the fix, shown with no stack trace. */
export class Fault extends Error {}

/** A mistake in a call or a config file. The command line exits with 2 for it, and with 1 for any other `Fault`. */
export class Misuse extends Fault {}

export function messageOf(error: unknown): string {
  // A connection refused on every address of a host is an AggregateError with no message of its own.
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
