// The worker thread of one reader: it copies the running database, opens the copy, and answers statements from it.

import { constants, copyFileSync, mkdirSync, readdirSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { vector } from "@electric-sql/pglite-pgvector";
import { execute } from "./wire.js";

export interface ReaderData {
  directory: string;
  copy: string;
}

export type ReaderMessage = "ready" | { reply: Uint8Array } | { failure: string };

const MB = 2 ** 20;
/** A reply is held in memory, in the world's own process, until it is whole. */
const MAX_REPLY_MB = 128;
const SPARE_DISK_MB = 256;
const WAL = "pg_wal";

const { directory, copy } = workerData as ReaderData;
const parent = parentPort as MessagePort;
const post = (message: ReaderMessage): void => parent.postMessage(message);

function fail(failure: string): never {
  post({ failure });
  process.exit(1);
}

/** The bytes that will be free once the copy is made. A reader must not fill the disk that the world writes to. */
function freeAfterCopy(): number {
  const { bavail, bsize } = statfsSync(directory);
  const sizes = readdirSync(directory, { recursive: true, encoding: "utf8" }).map(
    (file) => statSync(join(directory, file), { throwIfNoEntry: false })?.size ?? 0,
  );
  return sizes.reduce((free, size) => free - size, bavail * bsize);
}

/** The world goes on writing meanwhile. Its log is copied last, so that crash recovery can make the copy consistent. */
function copyFolder(from: string, to: string): void {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  const entries = readdirSync(from, { withFileTypes: true });
  for (const entry of entries.toSorted((a, b) => Number(a.name === WAL) - Number(b.name === WAL))) {
    try {
      if (entry.isDirectory()) copyFolder(join(from, entry.name), join(to, entry.name));
      else copyFileSync(join(from, entry.name), join(to, entry.name), constants.COPYFILE_FICLONE);
    } catch (error) {
      // The world may have deleted a temporary file since the folder was listed.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
}

const free = freeAfterCopy();
if (free < SPARE_DISK_MB * MB) fail("the disk has no room for a reader's copy of the world. Free some space.");
copyFolder(directory, copy);

const settings = {
  search_path: "public,bullmq",
  default_transaction_read_only: "on",
  // Even if every reader's sort spills to disk at once, half of the free space is left.
  temp_file_limit: `${Math.min(1024, Math.floor(free / MB / 8))}MB`,
};
const db = await PGlite.create(copy, {
  extensions: { vector },
  startParams: [
    ...PGlite.defaultStartParams,
    ...Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
  ],
});

// PGlite rejects a promise when Postgres exits, and by then the client has been sent the reason.
process.on("unhandledRejection", () => process.exit(1));
parent.on("message", (statement: Uint8Array) => {
  let size = 0;
  const reply = execute(db, statement, (bytes) => {
    size += bytes;
    if (size > MAX_REPLY_MB * MB) fail(`the result is over ${MAX_REPLY_MB} MB. Add a LIMIT, or read it with a cursor.`);
  });
  post({ reply: Buffer.concat(reply) });
});
post("ready");
