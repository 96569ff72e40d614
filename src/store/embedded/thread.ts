// The worker thread that owns PGlite, so that no query ever holds up a tick.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openDurably } from "./durable.js";
import { openReaders } from "./readers.js";
import { shareSession } from "./shared-session.js";
import { createSocketServer } from "./socket-server.js";
import { execute, query } from "./wire.js";

export interface ThreadData {
  directory: string;
  password: string;
}

export type ThreadMessage = { port: number } | { failure: string };

const CHECKPOINT_EVERY_MS = 30_000;

const { directory, password } = workerData as ThreadData;
const parent = parentPort as MessagePort;

// After a failed write the next query would hang, so the thread ends at once.
const db = await openDurably(directory, (failure) => {
  parent.postMessage({ failure } satisfies ThreadMessage);
  process.exit(1);
});
const [shared, readers] = [shareSession(db), await openReaders(directory)];
const server = createSocketServer(password, { shared, readers }).listen(0, "127.0.0.1");
await once(server, "listening");
parent.postMessage({ port: (server.address() as AddressInfo).port } satisfies ThreadMessage);

// PGlite never checkpoints by itself, and its log grows until it does.
let checkpointedAt = performance.now();
const checkpoints = setInterval(() => {
  if (performance.now() - checkpointedAt < CHECKPOINT_EVERY_MS || shared.inTransaction || readers.copying) return;
  execute(db, query("CHECKPOINT"));
  checkpointedAt = performance.now();
}, 500);

// The parent's one message means "stop", and says how long other commands get to finish. Readers are not waited for.
const [graceMs] = await once(parent, "message");
const drained = new Promise((resolve) => {
  server.close(resolve);
  setTimeout(resolve, graceMs);
});
await readers.close();
await drained;
clearInterval(checkpoints);
await db.close();
process.exit(0);
