import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Fault, messageOf } from "../../base/errors.js";
import { within } from "../../base/wait.js";
import { isOutage } from "../sql.js";
import { type FolderLock, openLock } from "./lock.js";
import type { ThreadData, ThreadMessage } from "./thread.js";
import { POSTGRES_MAJOR } from "./wire.js";

const require = createRequire(import.meta.url);

const LOCK_WAIT_MS = 60_000;
const EXIT_WAIT_MS = 2000;
/** How long the owner waits, when it closes, for other commands that are using the store through it. */
const GRACE_MS = { run: 200, visit: 600_000 };

/** A `run` must own the store. A `visit` is any other command, which goes through the owner if there is one. */
export type Purpose = keyof typeof GRACE_MS;

/** How to reach the process that owns the directory. It is kept in door.json, which only the user can read. */
interface Address {
  port: number;
  password: string;
  purpose: Purpose;
}

export interface Embedded {
  address: Address;
  /** Aborted if the database dies under us. */
  lost: AbortSignal;
  /** Whether the database runs in this process. */
  owned: boolean;
  /** Rethrows a statement's error. A lost connection is final here, so that becomes a `Fault` with its cause. */
  rethrow(error: unknown): Promise<never>;
  close(): Promise<void>;
}

export function databaseIn(data: string): string {
  return join(data, "postgres");
}

/** Opens the database in this directory, or reaches it through the one process that has it open. */
export async function openEmbedded(data: string, purpose: Purpose): Promise<Embedded> {
  const addressFile = join(data, "door.json");
  const lock = await openLock(data);
  try {
    for (const deadline = Date.now() + LOCK_WAIT_MS; !lock.take(); await sleep(100)) {
      const address = await reachOwner(addressFile);
      if (address && purpose === "visit") {
        const rethrow = async (error: unknown): Promise<never> => {
          throw isOutage(error)
            ? new Fault(`the command that had ${data} open has stopped. Run this one again.`)
            : error;
        };
        return { address, lost: new AbortController().signal, owned: false, rethrow, close: async () => lock.close() };
      }
      if (address?.purpose === "run")
        throw new Fault(`the world in ${data} is already running. Stop that run, or pass another --data.`);
      if (Date.now() > deadline)
        throw new Fault(`another command has had ${data} open for a minute. Let it finish first.`);
    }
    return await startOwning(data, addressFile, purpose, lock);
  } catch (error) {
    lock.close();
    throw error;
  }
}

async function reachOwner(file: string): Promise<Address | undefined> {
  try {
    const address: Address = JSON.parse(readFileSync(file, "utf8"));
    const socket = connect(address.port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
    return address;
  } catch {
    // The owner is still starting, or already stopping.
    return undefined;
  }
}

async function startOwning(data: string, addressFile: string, purpose: Purpose, lock: FolderLock): Promise<Embedded> {
  checkPostgresVersion(data);
  rmSync(addressFile, { force: true });
  const workerData: ThreadData = { directory: databaseIn(data), password: randomBytes(24).toString("hex") };
  const thread = new Worker(require.resolve("#embedded-thread"), { workerData });
  const exited = new Promise((resolve) => thread.once("exit", resolve));
  const loss = new AbortController();
  const port = await new Promise<number>((resolve, reject) => {
    const die = (cause: string): void => {
      loss.abort(failure(data, cause));
      reject(loss.signal.reason);
    };
    thread.on("message", (sent: ThreadMessage) => ("port" in sent ? resolve(sent.port) : die(sent.failure)));
    thread.on("error", (error) => die(messageOf(error)));
  });
  const address = { port, password: workerData.password, purpose };
  const close = async (): Promise<void> => {
    thread.postMessage(GRACE_MS[purpose]);
    await exited;
    loss.signal.throwIfAborted();
  };
  try {
    writeFileSync(`${addressFile}.new`, JSON.stringify(address), { mode: 0o600 });
    renameSync(`${addressFile}.new`, addressFile);
  } catch (error) {
    await close();
    throw failure(data, messageOf(error));
  }
  return {
    address,
    lost: loss.signal,
    owned: true,
    rethrow: async (error) => {
      if (!isOutage(error)) throw error;
      // The thread's message with the cause arrives a moment after its connections drop.
      await within(EXIT_WAIT_MS, exited);
      loss.abort(failure(data, messageOf(error)));
      throw loss.signal.reason;
    },
    close: async () => {
      try {
        rmSync(addressFile, { force: true });
      } finally {
        await close().finally(() => lock.close());
      }
    },
  };
}

/** Postgres cannot open the files of another major version, and PGlite's own error does not say so. */
function checkPostgresVersion(data: string): void {
  const file = join(databaseIn(data), "PG_VERSION");
  const stored = existsSync(file) ? readFileSync(file, "utf8").trim() : POSTGRES_MAJOR;
  if (stored === POSTGRES_MAJOR) return;
  throw new Fault(
    `the world in ${data} was stored by Postgres ${stored}, and this release embeds Postgres ${POSTGRES_MAJOR}. Open it with the release that made it, or pass another --data.`,
  );
}

function failure(data: string, cause: string): Fault {
  return new Fault(
    `the embedded store in ${data} failed: ${cause}. Check the disk and its free space, then run again.`,
  );
}
