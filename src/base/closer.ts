/** Closes what was opened, last first. It stands in for `AsyncDisposableStack`, which Node 20 lacks. */
export interface Closer {
  defer(close: () => unknown): void;
  adopt<Resource extends { close(): unknown }>(resource: Resource): Resource;
  /** Goes on past a failure, and throws the first. Calling it again does nothing more. */
  close(): Promise<void>;
}

export function openCloser(): Closer {
  const closes: (() => unknown)[] = [];
  let closing: Promise<void> | undefined;
  const closeAll = async (): Promise<void> => {
    const errors: unknown[] = [];
    for (const close of closes.reverse())
      await Promise.resolve()
        .then(close)
        .catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  };
  return {
    defer: (close) => closes.push(close),
    adopt: (resource) => {
      closes.push(() => resource.close());
      return resource;
    },
    close: () => (closing ??= closeAll()),
  };
}

/** Runs `work`, and then closes all that it opened. A failure of the work outranks one of the closing. */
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
