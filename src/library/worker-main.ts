// The entry point of the thread that `worker-thread.ts` starts.

import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { createBirpc } from "birpc";
import { openCloser } from "../base/closer.js";
import { messageOf } from "../base/errors.js";
import type { Fields, Log } from "../base/log.js";
import { whenAborted, within } from "../base/wait.js";
import { openBroker } from "../jobs/queue.js";
import type { ModelWorker } from "../jobs/worker.js";
import { startWorker } from "../jobs/worker.js";
import { openModels } from "../models/source.js";
import { connectStore } from "../store/store.js";
import type { HostCalls, ThreadCalls, ThreadData, Workplace } from "./worker-thread.js";

/** A model server that is already running is ready well within this. */
const WARM_UP_MS = 500;

const port = parentPort as MessagePort;
const options = workerData as ThreadData;
const closer = openCloser();
let worker: ModelWorker | undefined;
/** Something is being downloaded, or a person is being asked whether to. */
let fetching = false;

const host = createBirpc<HostCalls, ThreadCalls>(
  { start, close },
  {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on("message", listener),
    eventNames: ["log", "progress", "fail"],
    timeout: -1,
  },
);

const source = openModels({
  ...options,
  progress: (event) => {
    fetching = true;
    void host.progress(event);
  },
  confirm: options.confirm
    ? (question) => {
        fetching = true;
        return host.confirm(question);
      }
    : undefined,
});
// The worker will meet the same failure, and report it.
const warmedUp = source.ready(new AbortController().signal).catch(() => {});

async function start({ store: address, redisUrl, queue }: Workplace): Promise<void> {
  const store = closer.adopt(connectStore(address));
  // The main thread has a broker too, and reports when Redis is away.
  const broker = closer.adopt(await openBroker(store, redisUrl, { info: () => {}, warn: () => {} }));
  worker = await startWorker({ store, broker, queue, source, log: logWith({}), role: "own" });
  const { refused } = worker;
  void whenAborted(refused).then(() => host.fail(messageOf(refused.reason)));
  await within(WARM_UP_MS, warmedUp);
  if (fetching) await warmedUp;
}

async function close(): Promise<void> {
  // The worker is told first, so that it does not take the stopping of the model server for an outage.
  await Promise.all([worker?.close(), source.close()]);
  await closer.close();
}

function logWith(fields: Fields): Log {
  return {
    info: (message) => void host.log("info", message, fields),
    warn: (message) => void host.log("warn", message, fields),
    child: (more) => logWith({ ...fields, ...more }),
  };
}
