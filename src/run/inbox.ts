import type { Log } from "../base/log.js";
import { nap } from "../base/wait.js";
import type { Lease } from "../store/lease.js";
import { isOutage, type Sql } from "../store/sql.js";
import { type RequestResult, readResults } from "../store/tables/pending.js";
import { readWorkers, type WorkerRow } from "../store/tables/worker.js";

const POLL_MS = 1000;
/** The embedded store has one session. The worker that brought the news gets it first, to start on its next job. */
const GIVE_WAY_MS = 20;

/** Reads between ticks, so that the boundary only has to take what has finished. */
export interface Inbox {
  /** Each piece of news is given once, in the order of its request. */
  take(): RequestResult[];
  readonly workers: readonly WorkerRow[];
  close(): void;
}

export function openInbox(sql: Sql, lease: Lease, log: Log, failure: AbortController): Inbox {
  let fresh: RequestResult[] = [];
  let seen = new Set<string>();
  let workers: WorkerRow[] = [];
  let workersDueAt = 0;
  let reading = false;
  let again = false;
  let closed = false;
  const keyOf = ({ request, ending }: RequestResult): string => `${request} ${ending}`;

  const read = async (): Promise<void> => {
    // RequestResult stays in the store until the save that took it in has landed.
    const news = await readResults(sql);
    fresh.push(...news.filter((one) => !seen.has(keyOf(one))));
    seen = new Set(news.map(keyOf));

    if (performance.now() < workersDueAt) return;
    workersDueAt = performance.now() + POLL_MS / 2;
    const before = workers;
    workers = await readWorkers(sql);
    for (const { name, alive, stopped } of workers) {
      if (alive || stopped || !before.some((worker) => worker.name === name && worker.alive)) continue;
      log.warn(`worker ${name} has gone silent. A job that it held goes to another worker.`);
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
      // An outage is named by the save that meets it.
      await read().catch((error) => closed || isOutage(error) || failure.abort(error));
    }
    reading = false;
  };

  lease.onNotify = (about) => {
    if (about === "workers") workersDueAt = 0;
    void poll();
  };
  const timer = setInterval(poll, POLL_MS);
  void poll();
  return {
    take: () => {
      const taken = fresh.sort((a, b) => a.request - b.request);
      fresh = [];
      return taken;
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
