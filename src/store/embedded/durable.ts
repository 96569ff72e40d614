import { execFileSync } from "node:child_process";
import { closeSync, existsSync, fsyncSync, openSync, readdirSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { vector } from "@electric-sql/pglite-pgvector";

/** A line of Postgres's log. It is matched from its start, since later parts of a line may quote a model's answer. */
const DISK_FAILURE =
  /^\S+ \S+ \S+ \[\d+\] (?:PANIC: +|(?:ERROR|FATAL): +(?=could not (?:extend|write|fsync|read block)))(.*)/;

/** The part of Emscripten's file system that we patch. A test counts the calls, because it is not a public API. */
interface Emscripten {
  NODEFS: {
    stream_ops: { fsync?: (stream: { nfd: number; isWrite: boolean }) => number };
    tryFSOperation(operation: () => number): number;
  };
}

/** PGlite's own file system answers fsync without making the call. */
class SyncingFS extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const patch = (module: unknown): void => {
      const { NODEFS } = module as Emscripten;
      NODEFS.stream_ops.fsync = ({ nfd, isWrite }) =>
        NODEFS.tryFSOperation(() => {
          sync(nfd, isWrite);
          return 0;
        });
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), patch] } };
  }
}

/** Opens the database so that a commit reaches the disk. That needs all three: `SyncingFS`, no `-F`, and fsync for the log. */
export async function openDurably(directory: string, onFailure: (cause: string) => void): Promise<PGlite> {
  const onStderr = (line: string): boolean => {
    const cause = DISK_FAILURE.exec(line)?.[1];
    if (cause) onFailure(cause);
    return false;
  };
  if (!existsSync(directory)) await create(directory, onStderr);
  const db = await PGlite.create({
    fs: new SyncingFS(directory),
    extensions: { vector },
    startParams: [...PGlite.defaultStartParams.filter((flag) => flag !== "-F"), "-c", "wal_sync_method=fsync"],
    onStderr,
  });
  await db.exec("SET search_path = public, bullmq");
  return db;
}

/** A kill during creation leaves a directory that never opens, so it is made under another name and then renamed. */
async function create(directory: string, onStderr: (line: string) => boolean): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft, { onStderr })).close();
  syncTree(draft);
  await rename(draft, directory);
  syncPath(dirname(directory), "r");
}

/** Gets a folder and all that is in it onto the disk. */
export function syncTree(folder: string): void {
  if (process.platform === "darwin") {
    // On macOS each fsync of Node's flushes the whole drive. So every file is written out first, and flushed once.
    execFileSync("/bin/sync");
  } else {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
      syncPath(join(entry.parentPath, entry.name), entry.isFile() ? "r+" : "r");
  }
  syncPath(folder, "r");
}

function syncPath(path: string, flags: "r" | "r+"): void {
  const descriptor = openSync(path, flags);
  try {
    sync(descriptor, flags === "r+");
  } finally {
    closeSync(descriptor);
  }
}

/** Windows answers EPERM for a folder, or a file that is open only for reading. Postgres would take that for a bad disk. */
function sync(descriptor: number, writable: boolean): void {
  try {
    fsyncSync(descriptor);
  } catch (error) {
    if (writable || (error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
}
