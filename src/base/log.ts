/** The part of a logger that Firstlight uses. Pino and `console` both fit. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
}

/** Says each trouble once, however long it lasts, and says when it is over. */
export function troubleLog(log: Log, over: string): (trouble: string | undefined) => void {
  let last: string | undefined;
  return (trouble) => {
    if (trouble === last) return;
    if (trouble === undefined) log.info(over);
    else log.warn(trouble);
    last = trouble;
  };
}
