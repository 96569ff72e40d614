/** The part of a logger that Firstlight uses. Pino and `console` both fit. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
  /** A logger that adds these fields to each entry. One without it gets only the messages, which say the same. */
  child?(fields: Fields): Log;
}

export type Fields = Record<string, string | number | null>;

export function withFields(log: Log, fields: Fields): Log {
  return log.child?.(fields) ?? log;
}

/** Logs a problem once however often it is reported, and logs `over` when it is called with none. */
export function troubleLog(log: Log, over: string): (trouble: string | undefined) => void {
  let last: string | undefined;
  return (trouble) => {
    if (trouble === last) return;
    if (trouble === undefined) log.info(over);
    else log.warn(trouble);
    last = trouble;
  };
}
