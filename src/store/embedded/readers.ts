import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../base/errors.js";
import type { ReaderData, ReaderMessage } from "./reader-thread.js";
import type { Submit } from "./socket-server.js";
import { fatal, notice, welcome } from "./wire.js";

/** Each takes a thread, a few hundred MB of memory, and the database's size on disk. */
export const MAX_READERS = 4;

const IS_A_COPY = "this is a read-only copy of the world as it is now. Reconnect (\\c in psql) to see newer rows.";

export interface Readers {
  accept(client: Socket): Submit;
  cancel(key: Buffer): void;
  /** While this is true, a checkpoint could delete log files that a copy needs. */
  readonly copying: boolean;
  close(): Promise<void>;
}

interface Reader {
  ready: boolean;
  end(code: string, reason: string): void;
  /** Resolves once the thread has stopped and its copy is deleted. */
  gone: Promise<void>;
}

/**
 * Gives each connection from psql or the like its own copy of the database, in its own thread. PGlite has one session
 * and cannot interrupt a query, so nothing less keeps a reader's SET, BEGIN or slow query away from the world.
 */
export async function openReaders(directory: string): Promise<Readers> {
  const copies = `${directory}.readers`;
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  // A process that was killed leaves its copies behind.
  await remove(copies);
  const readers = new Map<string, Reader>();

  const accept = (client: Socket): Submit => {
    const end = (code: string, reason: string): void => {
      if (client.writable) client.end(fatal(code, reason), () => client.destroy());
    };
    if (readers.size >= MAX_READERS) {
      end("53300", `the embedded store takes ${MAX_READERS} readers at a time. Close another connection first.`);
      return () => {};
    }

    const key = randomBytes(8);
    const id = key.toString("hex");
    const workerData: ReaderData = { directory, copy: join(copies, id) };
    const thread = new Worker(new URL("./reader-thread.js", import.meta.url), { workerData });
    const reader: Reader = {
      ready: false,
      end: (code, reason) => {
        end(code, reason);
        void thread.terminate();
      },
      gone: new Promise((resolve) => thread.once("exit", resolve)).then(async () => {
        end("XX000", "this copy of the world has stopped. Connect again.");
        readers.delete(id);
        // A copy that cannot be deleted now is deleted at the next start.
        await remove(workerData.copy).catch(() => {});
      }),
    };
    readers.set(id, reader);

    thread.on("message", (message: ReaderMessage) => {
      if (message === "ready") {
        reader.ready = true;
        client.write(Buffer.concat([welcome(key), notice(IS_A_COPY)]));
      } else if ("reply" in message) client.write(message.reply);
      else reader.end("54000", message.failure);
    });
    thread.on("error", (error) => reader.end("XX000", `this copy of the world failed: ${messageOf(error)}`));
    client.once("close", () => void thread.terminate());
    return (messages) => thread.postMessage(Buffer.concat(messages));
  };

  return {
    accept,
    cancel: (key) => readers.get(key.toString("hex"))?.end("57014", "the query was cancelled, which ends its session."),
    get copying() {
      return [...readers.values()].some(({ ready }) => !ready);
    },
    close: async () => {
      for (const reader of readers.values()) reader.end("57P01", "the command that had this world open has stopped.");
      await Promise.all([...readers.values()].map(({ gone }) => gone));
      await remove(copies).catch(() => {});
    },
  };
}
