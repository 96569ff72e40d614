import { existsSync, fsyncSync } from "node:fs";
import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { vector } from "@electric-sql/pglite-pgvector";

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
export async function openDurably(directory: string, onPanic: (line: string) => void): Promise<PGlite> {
  if (!existsSync(directory)) await create(directory);
  const db = await PGlite.create({
    fs: new SyncingFS(directory),
    extensions: { vector },
    startParams: [...PGlite.defaultStartParams.filter((flag) => flag !== "-F"), "-c", "wal_sync_method=fsync"],
    onStderr: (line: string) => {
      if (line.includes("PANIC")) onPanic(line.slice(line.indexOf("PANIC")));
      return false;
    },
  });
  await db.exec("SET search_path = public, bullmq");
  return db;
}

/** A kill during creation leaves a directory that never opens, so it gets its name only once it is whole. */
async function create(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  for (const entry of await readdir(draft, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = await open(join(entry.parentPath, entry.name), "r+");
    await file.sync().finally(() => file.close());
  }
  await rename(draft, directory);
}
