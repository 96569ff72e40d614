/** An `AsyncDisposableStack` for resources that have a `close` method. */
export interface Closer {
  defer(close: () => unknown): void;
  adopt<Resource extends { close(): unknown }>(resource: Resource): Resource;
  /** Closes them all, last first, and then throws the first failure. A second call waits for the first. */
  close(): Promise<void>;
}

export function openCloser(): Closer {
  const stack = new AsyncDisposableStack();
  let closing: Promise<void> | undefined;
  const defer: Closer["defer"] = (close) => stack.defer(async () => void (await close()));
  return {
    defer,
    adopt: (resource) => {
      defer(() => resource.close());
      return resource;
    },
    close: () => (closing ??= stack.disposeAsync().catch(throwFirst)),
  };
}

function throwFirst(error: unknown): never {
  if (error instanceof SuppressedError) return throwFirst(error.suppressed);
  throw error;
}

/** Runs `work`, and then closes all that it opened. If both fail, it throws the error of the work. */
export async function closingAfter<Result>(work: (closer: Closer) => Promise<Result>): Promise<Result> {
  const closer = openCloser();
  const result = await closingOnFailure(closer, () => work(closer));
  await closer.close();
  return result;
}

export async function closingOnFailure<Result>(closer: Closer, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    await closer.close().catch(() => {});
    throw error;
  }
}
