import { existsSync, fsyncSync } from "node:fs";
import { open, readdir, rename, rm } from "node:fs/promises";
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
    stream_ops: { fsync?: (stream: { nfd: number }) => number };
    tryFSOperation(operation: () => number): number;
  };
}

/** PGlite's own file system answers fsync without making the call. */
class SyncingFS extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const sync = (module: unknown): void => {
      const { NODEFS } = module as Emscripten;
      NODEFS.stream_ops.fsync = ({ nfd }) =>
        NODEFS.tryFSOperation(() => {
          fsyncSync(nfd);
          return 0;
        });
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), sync] } };
  }
}

/** Opens the database so that a commit reaches the disk. It takes the patch above and both changes to the start. */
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

/** A kill during creation leaves a directory that never opens, so it gets its name only once it is whole. */
async function create(directory: string, onStderr: (line: string) => boolean): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft, { onStderr })).close();
  for (const entry of await readdir(draft, { recursive: true, withFileTypes: true }))
    await sync(join(entry.parentPath, entry.name), entry.isFile());
  await sync(draft, false);
  await rename(draft, directory);
  await sync(dirname(directory), false);
}

async function sync(path: string, isFile: boolean): Promise<void> {
  // Windows cannot sync a folder.
  if (!isFile && process.platform === "win32") return;
  const file = await open(path, isFile ? "r+" : "r");
  await file.sync().finally(() => file.close());
}
