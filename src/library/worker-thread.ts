// Runs a planner's own worker in another thread, so that no recall, regular expression or large schema can delay a
// tick.

import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import { Fault, messageOf } from "../base/errors.js";
import type { Fields, Log } from "../base/log.js";
import { withFields } from "../base/log.js";
import { within } from "../base/wait.js";
import type { ModelOptions } from "../models/source.js";
import type { StoreAddress } from "../store/store.js";

/** A worker that is stuck in a computation cannot answer, and is terminated after this long. */
const CLOSING_MS = 3000;

/** The options for `openModels` that can be copied to a thread. `confirm` says whether there is a person to ask. */
export type ThreadData = Omit<ModelOptions, "progress" | "confirm"> & { confirm: boolean };

/** Where the thread finds its jobs. It opens connections of its own. */
export interface Workplace {
  store: StoreAddress;
  redisUrl: string | undefined;
  queue: string;
}

/** What the main thread may call in the worker's. */
export interface ThreadCalls {
  /**
   * Resolves once the worker has started, and after any download. It does not wait for a model that is slow to load.
   */
  start(workplace: Workplace): Promise<void>;
  close(): Promise<void>;
}

/** What the worker's thread may call in the main one. */
export interface HostCalls extends Required<Pick<ModelOptions, "progress" | "confirm">> {
  log(level: "info" | "warn", message: string, fields: Fields): void;
  fail(message: string): void;
}

export interface WorkerThread extends ThreadCalls {
  /** Aborted, with a `Fault`, if the worker cannot go on. */
  failed: AbortSignal;
}

/** Starts the thread, which begins at once to get the models ready. */
export function openWorkerThread({ progress, confirm, ...options }: ModelOptions, log: Log): WorkerThread {
  // JSON drops any function that a caller has left among the options, where a structured clone would throw.
  const workerData: ThreadData = JSON.parse(JSON.stringify({ ...options, confirm: confirm !== undefined }));
  const thread = new Worker(createRequire(import.meta.url).resolve("#worker-thread"), { workerData });
  const failure = new AbortController();
  const host: HostCalls = {
    log: (level, message, fields) => withFields(log, fields)[level](message),
    progress: (event) => progress?.(event),
    confirm: async (question) => (await confirm?.(question)) ?? false,
    fail: (message) => failure.abort(new Fault(message)),
  };
  const calls = createBirpc<ThreadCalls, HostCalls>(host, {
    post: (message) => thread.postMessage(message),
    on: (listener) => void thread.on("message", listener),
    timeout: -1,
  });
  thread.on("error", (error) => {
    host.fail(`the worker stopped: ${messageOf(error)}`);
    calls.$close(failure.signal.reason);
  });

  let closing: Promise<unknown> | undefined;
  return {
    failed: failure.signal,
    start: (workplace) => calls.start(workplace),
    close: async () => {
      closing ??= within(
        CLOSING_MS,
        calls.close().catch(() => {}),
      ).then(() => thread.terminate());
      await closing;
    },
  };
}
