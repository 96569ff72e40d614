import { messageOf } from "../base/errors.js";
import { type Log, troubleLog, withFields } from "../base/log.js";
import type { Lease } from "../store/lease.js";
import { type Save, type Written, writeSave } from "../store/save.js";
import { throughOutages } from "../store/sql.js";
import { SMALL_STATE } from "../store/state-parts.js";
import type { Store } from "../store/store.js";
import type { ProposalRow } from "../store/tables/proposal.js";

const SILENCE_MS = 5000;
/** The most that saving a large state may take of the tick's thread, and of the disk in characters a millisecond. */
const BUDGET = { share: 0.2, charactersPerMs: 1000 };

/** Writes saves in order, one at a time. While the database is away it holds on to them and tries again. */
export interface Saver {
  /** `snapshotMs` is how long its state took to make. */
  push(save: Save, snapshotMs: number): void;
  /** Nothing is being written, and the last save's cost has been made up for. */
  readonly rested: boolean;
  /** How many saves are not written yet, the current one included. */
  readonly backlog: number;
  /** Why the current save cannot be written, if it cannot. */
  readonly trouble: string | undefined;
  /** Resolves when every save is written, or when the run has failed. */
  landed(): Promise<void>;
}

export function startSaver(
  store: Store,
  lease: Lease,
  log: Log,
  failure: AbortController,
  onSaved: (save: Save, stepRefusals: ProposalRow[]) => void,
): Saver {
  const say = troubleLog(withFields(log, { store: store.where }), `${store.where} is back, and nothing was lost`);
  let writing = Promise.resolve();
  let backlog = 0;
  let restsUntil = 0;
  let trouble: string | undefined;

  const troubled = (what: string): void => {
    trouble ??= `${store.where} ${what}. Unsaved work is kept until it is back.`;
    say(trouble);
  };

  const tryOnce = (save: Save): Promise<Written> => {
    // A network that has gone silent gives no error for a long time.
    const silence = setTimeout(troubled, SILENCE_MS, `has not answered for ${SILENCE_MS / 1000} s`);
    return store.transaction((sql) => writeSave(sql, save)).finally(() => clearTimeout(silence));
  };

  const write = async (save: Save, snapshotMs: number): Promise<void> => {
    if (failure.signal.aborted) return;
    const began = performance.now() - snapshotMs;
    const away = (error: Error): void => troubled(`is away (${messageOf(error)})`);
    const { rows, changed } = await throughOutages(() => tryOnce(save), failure.signal, away);
    if (save.world.state.length > SMALL_STATE)
      restsUntil = began + Math.max(snapshotMs / BUDGET.share, changed / BUDGET.charactersPerMs);
    trouble = undefined;
    say(trouble);
    backlog--;
    onSaved(save, rows);
    // If the lease cannot be taken again now, that is tried after the next save.
    await lease.renew().catch(() => {});
  };

  return {
    push: (save, snapshotMs) => {
      backlog++;
      writing = writing.then(() => write(save, snapshotMs)).catch((error) => failure.abort(error));
    },
    get rested() {
      return backlog === 0 && performance.now() >= restsUntil;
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
