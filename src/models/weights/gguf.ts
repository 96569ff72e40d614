import { hash } from "node:crypto";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { type Choice, type HubGguf, tagOf } from "../choices.js";
import { ModelFailure } from "../failure.js";
import type { Environment } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";
import { downloadPath, readRecord, sha256Of, sizeOf, type WeightsFile, weightsPath } from "./cache.js";
import { download } from "./download.js";
import { type FetchOptions, type HubFile, type HubRepo, openRepo } from "./hub.js";
import { findBlobs } from "./ollama-store.js";

/** What a download was. With it, a warm start needs neither the hub nor a hash of the file. */
const downloadRecord = z.object({ commit: z.string(), file: z.string(), size: z.int(), sha256: z.string() });

/** A choice's GGUF, if it has been downloaded or an Ollama on this machine has it. */
export async function findGguf(
  { name, gguf }: Choice,
  { env, signal }: FetchOptions,
): Promise<WeightsFile | undefined> {
  const record = gguf && (await readRecord(recordPath(name, gguf, env), downloadRecord));
  if (record) {
    const path = downloadPath(env, gguf.repo, record.commit, record.file);
    if ((await sizeOf(path)) === record.size) return { path, sha256: record.sha256 };
  }
  return (await findBlobs(name, env, signal))[0];
}

/**
 * Downloads a choice's ready-made GGUF. Gives undefined if none is offered and there are safetensors to convert
 * instead. A download that breaks off throws, since the safetensors would be a larger one over the same network.
 */
export async function downloadGguf(choice: Choice, options: FetchOptions): Promise<WeightsFile | undefined> {
  const { name, gguf } = choice;
  if (!gguf) return undefined;
  const offer = await findOffer(name, gguf, options).catch((error) => {
    if (!choice.import || options.signal.aborted || error instanceof ModelFailure) throw error;
    options.report({ task: `no ready-made GGUF of ${name} can be had: ${oneLine(reasonOf(error))}` });
  });
  if (!offer) return undefined;
  const { hub, file } = offer;
  const weights = await download(hub, file, options);
  const record = { commit: hub.commit, file: file.path, size: file.size, sha256: weights.sha256 };
  await writeFile(recordPath(name, gguf, options.env), JSON.stringify(record));
  return weights;
}

async function findOffer(name: string, gguf: HubGguf, options: FetchOptions): Promise<{ hub: HubRepo; file: HubFile }> {
  const hub = await openRepo(gguf, options);
  const ending = `${tagOf(name)}.gguf`;
  const file = hub.files.find(({ path }) =>
    gguf.file ? path === gguf.file : ["-", "."].some((mark) => path.toLowerCase().endsWith(mark + ending)),
  );
  if (!file) throw new Error(`${gguf.repo} has no ${gguf.file ?? `file that ends in ${ending}`}`);
  return { hub, file };
}

function recordPath(name: string, { repo, file, revision = "main" }: HubGguf, env: Environment): string {
  return weightsPath(env, repo, `${revision}-${file ?? tagOf(name)}.json`);
}

/** A file that the user named. Its hash is kept for as long as its size and time stay the same. */
export async function openGgufFile(path: string, { env, report, signal }: FetchOptions): Promise<WeightsFile> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new ModelFailure("model missing", `there is no file ${oneLine(path)}`, "Check the path.");
  const cached = weightsPath(env, "digests", hash("sha256", `${path}\n${stats.size}\n${stats.mtimeMs}`));
  const known = await readRecord(cached, z.string());
  if (known) return { path, sha256: known };

  report({ task: `computing the sha256 of ${oneLine(path)}` });
  const sha256 = await sha256Of(path, signal).catch((error) => {
    signal.throwIfAborted();
    throw new ModelFailure("model missing", oneLine(reasonOf(error)), "Check that you may read the file.");
  });
  // A cache that cannot be written costs only time.
  await mkdir(dirname(cached), { recursive: true })
    .then(() => writeFile(cached, JSON.stringify(sha256)))
    .catch(() => {});
  return { path, sha256 };
}
