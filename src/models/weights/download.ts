import { constants } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { downloadPath, sha256Of, sizeOf, type WeightsFile } from "./cache.js";
import type { FetchOptions, HubFile, HubRepo } from "./hub.js";

/**
 * Downloads a file into the cache, going on from where an earlier attempt or run stopped. It gets its final name only
 * once its size and checksum are what the hub listed.
 */
export async function download(hub: HubRepo, file: HubFile, options: FetchOptions): Promise<WeightsFile> {
  const path = downloadPath(options.env, hub.repo, hub.commit, file.path);
  const part = `${path}.part`;
  const isDone = async (): Promise<boolean> => (await sizeOf(path)) === file.size;
  try {
    if (!(await isDone())) {
      await mkdir(dirname(path), { recursive: true });
      await receive(hub, file, part, options);
      const sha256 = await verify(part, file, options.signal);
      await rename(part, path);
      return { path, sha256 };
    }
  } catch (error) {
    // Another Firstlight may have finished the same download, and renamed it.
    if (!(await isDone())) throw error;
  }
  return { path, sha256: file.sha256 ?? (await sha256Of(path, options.signal)) };
}

/** Asks again after a broken connection, for as long as each attempt brings more than was there. */
async function receive(hub: HubRepo, file: HubFile, part: string, { report, signal }: FetchOptions): Promise<void> {
  // Not opened to append: two processes that share the file then write the same bytes to the same places.
  const handle = await open(part, constants.O_WRONLY | constants.O_CREAT);
  try {
    let done = (await handle.stat()).size;
    while (done < file.size) {
      const before = done;
      try {
        const { status, body } = await hub.read(file, done);
        if (status !== 206) done = 0;
        for await (const chunk of body ?? []) {
          await handle.write(chunk, 0, chunk.length, done);
          done += chunk.length;
          if (done > file.size) return;
          if (file.sha256) report({ task: `downloading ${file.path} from ${hub.repo}`, done, total: file.size });
        }
      } catch (error) {
        if (signal.aborted || done <= before) throw error;
      }
      if (done <= before) throw new Error(`${file.path} came with ${done} of its ${file.size} bytes`);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function verify(part: string, file: HubFile, signal: AbortSignal): Promise<string> {
  const sha256 = await sha256Of(part, signal);
  if ((await sizeOf(part)) === file.size && sha256 === (file.sha256 ?? sha256)) return sha256;
  await rm(part, { force: true });
  throw new Error(`${file.path} came with the wrong sha256 or size`);
}
