/** The worker thread that owns PGlite, so that no query ever holds up a tick. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openDurably } from "./durable.js";
import { switchboard } from "./switchboard.js";

export interface ThreadOrders {
  directory: string;
  password: string;
}

export type ThreadNews = { port: number } | { failure: string };

const { directory, password } = workerData as ThreadOrders;
const owner = parentPort as MessagePort;

// After a failed write the next query would hang, so the thread ends at once.
const db = await openDurably(directory, (failure) => {
  owner.postMessage({ failure } satisfies ThreadNews);
  process.exit(1);
});
const server = switchboard(db, password).listen(0, "127.0.0.1");
await once(server, "listening");
owner.postMessage({ port: (server.address() as AddressInfo).port } satisfies ThreadNews);

// Other commands may still be using the database: they get this long to finish.
const [graceMs] = await once(owner, "message");
await new Promise((resolve) => {
  server.close(resolve);
  setTimeout(resolve, graceMs);
});
await db.close();
process.exit(0);
