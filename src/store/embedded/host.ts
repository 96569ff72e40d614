import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Fault, messageOf } from "../../base/errors.js";
import { within } from "../../base/wait.js";
import { isOutage } from "../sql.js";
import type { ThreadNews, ThreadOrders } from "./thread.js";

const require = createRequire(import.meta.url);
const { tryLock } = require("fs-native-extensions") as { tryLock(descriptor: number): boolean };

const PATIENCE_MS = 60_000;
const LAST_WORDS_MS = 2000;
/** A run stops promptly. A command that happened to open the store first waits for the others. */
const GRACE_MS = { run: 200, visit: 600_000 };

export type Purpose = keyof typeof GRACE_MS;

/** How to reach the process that owns the directory. Only the user can read the file that holds this. */
interface Door {
  port: number;
  password: string;
  purpose: Purpose;
}

export interface Embedded {
  door: Door;
  /** Aborted if the database dies under us. */
  lost: AbortSignal;
  owned: boolean;
  /** Throws what lies behind a statement's error. An embedded store that is away never comes back. */
  blame(error: unknown): Promise<never>;
  close(): Promise<void>;
}

export function databaseIn(data: string): string {
  return join(data, "postgres");
}

/** Opens the database in this directory, or reaches it through the one process that has it open. */
export async function openEmbedded(data: string, purpose: Purpose): Promise<Embedded> {
  const doorFile = join(data, "door.json");
  const lock = openLock(data);
  try {
    for (const deadline = Date.now() + PATIENCE_MS; !tryLock(lock); await sleep(100)) {
      const door = await answeringDoor(doorFile);
      if (door && purpose === "visit") {
        const blame = async (error: unknown): Promise<never> => {
          throw isOutage(error)
            ? new Fault(`the command that had ${data} open has stopped. Run this one again.`)
            : error;
        };
        return { door, lost: new AbortController().signal, owned: false, blame, close: async () => closeSync(lock) };
      }
      if (door?.purpose === "run")
        throw new Fault(`the world in ${data} is already running. Stop that run, or pass another --data.`);
      if (Date.now() > deadline)
        throw new Fault(`another command has had ${data} open for a minute. Let it finish first.`);
    }
    return await own(data, doorFile, purpose, lock);
  } catch (error) {
    closeSync(lock);
    throw error;
  }
}

/** The system frees a lock on this file when its process dies, however it dies. */
function openLock(data: string): number {
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    return openSync(join(data, "lock"), "a");
  } catch (error) {
    throw new Fault(`cannot keep a world in ${data}: ${messageOf(error)}. Pass --data a folder that you can write to.`);
  }
}

async function answeringDoor(file: string): Promise<Door | undefined> {
  try {
    const door: Door = JSON.parse(readFileSync(file, "utf8"));
    const socket = connect(door.port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
    return door;
  } catch {
    // The owner is still starting, or already stopping.
    return undefined;
  }
}

async function own(data: string, doorFile: string, purpose: Purpose, lock: number): Promise<Embedded> {
  rmSync(doorFile, { force: true });
  const workerData: ThreadOrders = { directory: databaseIn(data), password: randomBytes(24).toString("hex") };
  const thread = new Worker(require.resolve("#embedded-thread"), { workerData });
  const exited = new Promise((resolve) => thread.once("exit", resolve));
  const loss = new AbortController();
  const port = await new Promise<number>((resolve, reject) => {
    const die = (cause: string): void => {
      loss.abort(failure(data, cause));
      reject(loss.signal.reason);
    };
    thread.on("message", (news: ThreadNews) => ("port" in news ? resolve(news.port) : die(news.failure)));
    thread.on("error", (error) => die(messageOf(error)));
  });
  const door = { port, password: workerData.password, purpose };
  const close = async (): Promise<void> => {
    thread.postMessage(GRACE_MS[purpose]);
    await exited;
    loss.signal.throwIfAborted();
  };
  try {
    writeFileSync(`${doorFile}.new`, JSON.stringify(door), { mode: 0o600 });
    renameSync(`${doorFile}.new`, doorFile);
  } catch (error) {
    await close();
    throw failure(data, messageOf(error));
  }
  return {
    door,
    lost: loss.signal,
    owned: true,
    blame: async (error) => {
      if (!isOutage(error)) throw error;
      // The thread's last words, which name the cause, come a moment after its connections drop.
      await within(LAST_WORDS_MS, exited);
      loss.abort(failure(data, messageOf(error)));
      throw loss.signal.reason;
    },
    close: async () => {
      try {
        rmSync(doorFile, { force: true });
      } finally {
        await close().finally(() => closeSync(lock));
      }
    },
  };
}

function failure(data: string, cause: string): Fault {
  return new Fault(
    `the embedded store in ${data} failed: ${cause}. Check the disk and its free space, then run again.`,
  );
}
