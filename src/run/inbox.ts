import type { Log } from "../base/log.js";
import { withFields } from "../base/log.js";
import { nap } from "../base/wait.js";
import type { Lease } from "../store/lease.js";
import { isOutage, type Sql } from "../store/sql.js";
import { readWaitingActs, type WaitingAct } from "../store/tables/act.js";
import type { StoredResult } from "../store/tables/pending.js";
import { readResults } from "../store/tables/pending.js";
import { readWorkers, type WorkerRow } from "../store/tables/worker.js";
import type { Resumed } from "./resume.js";

const POLL_MS = 1000;
/**
 * The embedded store has one session. A read waits this long, so that the worker can first use it to start its next
 * job.
 */
const GIVE_WAY_MS = 20;

/** Reads results, outside acts and worker statuses in the background, so that a boundary never waits for the store. */
export interface Inbox {
  /** Gives each result once, in the order of their ids. */
  take(): StoredResult[];
  /** Gives each act once, in the order in which they were done. */
  takeActs(): WaitingAct[];
  /** Resolves when the next `takeActs` will give every act that is in the store now. */
  readActs(): Promise<void>;
  /** The results that the next `take` will give. */
  readonly untaken: readonly StoredResult[];
  /** The acts that the next `takeActs` will give. */
  readonly untakenActs: readonly WaitingAct[];
  readonly workers: readonly WorkerRow[];
  close(): void;
}

export function openInbox(
  sql: Sql,
  lease: Lease,
  log: Log,
  failure: AbortController,
  onResult: (result: StoredResult) => void,
  known: Pick<Resumed, "workers" | "acts">,
): Inbox {
  let fresh: StoredResult[] = [];
  let seen = new Set<string>();
  const acts = [...known.acts];
  const seenActs = new Set(acts.map(({ id }) => id));
  let workers = known.workers ?? [];
  let restDueAt = 0;
  let reading = false;
  let again = false;
  let closed = false;
  // A request has one row at most, but a retry can end it in the same way again before the next read.
  const keyOf = ({ id, ending, row, calls }: StoredResult): string => `${id} ${ending} ${row ? "" : calls.length}`;

  const readActs = async (): Promise<void> => {
    const unseen = (await readWaitingActs(sql)).filter(({ id }) => !seenActs.has(id));
    acts.push(...unseen);
    for (const { id } of unseen) seenActs.add(id);
  };

  const read = async (): Promise<void> => {
    // A result is read again and again until the save that deletes it has landed, so those already seen are skipped.
    const results = await readResults(sql);
    for (const result of results.filter((one) => !seen.has(keyOf(one)))) {
      fresh.push(result);
      onResult(result);
    }
    seen = new Set(results.map(keyOf));

    if (performance.now() < restDueAt) return;
    restDueAt = performance.now() + POLL_MS / 2;
    await readActs();

    const before = workers;
    workers = await readWorkers(sql);
    for (const { name, alive, stopped } of workers) {
      if (alive || stopped || !before.some((worker) => worker.name === name && worker.alive)) continue;
      withFields(log, { worker: name }).warn(
        `worker ${name} has gone silent. A job that it held goes to another worker.`,
      );
    }
  };

  const poll = async (): Promise<void> => {
    again = true;
    if (reading) return;
    reading = true;
    while (again && !closed) {
      await nap(GIVE_WAY_MS);
      again = false;
      if (closed) break;
      timer.refresh();
      // The saver reports an outage, so it is not reported here too.
      await read().catch((error) => closed || isOutage(error) || failure.abort(error));
    }
    reading = false;
  };

  lease.onNotify = (about) => {
    if (about === "workers" || about === "acts") restDueAt = 0;
    void poll();
  };
  const timer = setInterval(poll, POLL_MS);
  void poll();
  return {
    take: () => {
      const taken = fresh.sort((a, b) => a.id - b.id);
      fresh = [];
      return taken;
    },
    takeActs: () => acts.splice(0),
    readActs,
    untakenActs: acts,
    get untaken() {
      return fresh;
    },
    get workers() {
      return workers;
    },
    close: () => {
      closed = true;
      clearInterval(timer);
    },
  };
}
