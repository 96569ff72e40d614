import { messageOf } from "../fault.js";
import { type Log, troubleLog } from "../log.js";
import type { Lease } from "../store/lease.js";
import type { ProposalRow } from "../store/proposal.js";
import { type Save, writeSave } from "../store/save.js";
import { isOutage } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { nap } from "../wait.js";

const RETRY_MS = 500;

/** Writes saves in order, one at a time. While the database is away it holds on to them and tries again. */
export interface Saver {
  push(save: Save): void;
  /** Saves that have not landed, the one in flight included. */
  readonly backlog: number;
  /** Why the one in flight does not land. */
  readonly trouble: string | undefined;
  /** Resolves when all have landed, or when none ever can. */
  landed(): Promise<void>;
}

export function startSaver(
  store: Store,
  lease: Lease,
  log: Log,
  failure: AbortController,
  onSaved: (save: Save, stepRefusals: ProposalRow[]) => void,
): Saver {
  const say = troubleLog(log, `${store.where} is back, and nothing was lost`);
  let writing = Promise.resolve();
  let backlog = 0;
  let trouble: string | undefined;

  const write = async (save: Save): Promise<void> => {
    while (!failure.signal.aborted) {
      try {
        await lease.renew();
        const rows = await store.transaction((sql) => writeSave(sql, save));
        trouble = undefined;
        say(trouble);
        backlog--;
        return onSaved(save, rows);
      } catch (error) {
        if (!isOutage(error) && !store.embedded) return failure.abort(error);
        // A failing disk ends the embedded store's thread a moment after the statement, with the better message.
        await nap(RETRY_MS, failure.signal);
        if (store.embedded) return failure.abort(error);
        trouble ??= `${store.where} is away (${messageOf(error)}). Unsaved work is kept until it is back.`;
        say(trouble);
      }
    }
  };

  return {
    push: (save) => {
      backlog++;
      writing = writing.then(() => write(save));
    },
    get backlog() {
      return backlog;
    },
    get trouble() {
      return trouble;
    },
    landed: () => writing,
  };
}
