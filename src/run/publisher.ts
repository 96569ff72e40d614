import { isDeepStrictEqual } from "node:util";
import type { LatestAssessment } from "../measure/assessment.js";
import { isOutage, type Sql } from "../store/sql.js";
import { writeAssessment } from "../store/tables/assessment.js";

const EVERY_MS = 1000;

/**
 * Keeps the run's assessment in the store, so that `report` says what the page says. It is no part of a save, because
 * the verdict can change in a world that stands still.
 */
export interface Publisher {
  /** Writes the assessment if it has changed. */
  publish(): Promise<void>;
  /** Keeps the assessment as it is now. Call it before stopping the run's worker, which is then no fault. */
  freeze(): void;
  close(): void;
}

export function startPublisher(
  sql: Sql,
  run: number,
  assessment: () => LatestAssessment,
  failure: AbortController,
): Publisher {
  let frozen: LatestAssessment | undefined;
  let written: LatestAssessment | undefined;
  let writing = Promise.resolve();
  let closed = false;

  const write = async (): Promise<void> => {
    const latest = frozen ?? assessment();
    if (closed || failure.signal.aborted || isDeepStrictEqual(latest, written)) return;
    await writeAssessment(sql, run, latest);
    written = latest;
  };
  const publish = (): Promise<void> => {
    // The saver reports an outage, and the next turn of the timer tries again.
    writing = writing.then(write).catch((error) => void (closed || isOutage(error) || failure.abort(error)));
    return writing;
  };
  const timer: NodeJS.Timeout = setTimeout(() => publish().then(() => closed || timer.refresh()), EVERY_MS);
  return {
    publish,
    freeze: () => {
      frozen ??= assessment();
    },
    close: () => {
      closed = true;
      clearTimeout(timer);
    },
  };
}
