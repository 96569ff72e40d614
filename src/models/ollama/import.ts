import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { z } from "zod";
import type { Choice, HubImport } from "../choices.js";
import type { Endpoint } from "../http/endpoint.js";
import type { WeightsFile } from "../weights/cache.js";
import { download } from "../weights/download.js";
import type { FetchOptions, HubFile, HubRepo } from "../weights/hub.js";
import { askOllama } from "./api.js";

const created = z.object({ status: z.literal("success") });

/** Gives Ollama a GGUF under the choice's name, which every release can take. */
export async function importGguf(
  endpoint: Endpoint,
  choice: Choice,
  gguf: WeightsFile,
  { report, signal }: FetchOptions,
): Promise<void> {
  report({ task: `importing ${choice.name} into Ollama` });
  const files = { "model.gguf": await blobOf(endpoint, gguf, signal) };
  const request = { model: choice.name, files, template: choice.import?.template };
  await askOllama(endpoint, created, { signal }, (client) => client.create(request));
}

/** Makes a model that is the one it is `from`, under an adapter. The two share their weights on disk. */
export async function importAdapter(
  endpoint: Endpoint,
  model: string,
  from: string,
  adapter: WeightsFile,
  signal: AbortSignal,
): Promise<void> {
  const adapters = { "adapter.gguf": await blobOf(endpoint, adapter, signal) };
  await askOllama(endpoint, created, { signal }, (client) => client.create({ model, from, adapters }));
}

/** Has Ollama convert a repository's safetensors. It lists the model only after the last step. */
export async function importSafetensors(
  endpoint: Endpoint,
  model: string,
  { files: paths, quantize, template }: HubImport,
  hub: HubRepo,
  options: FetchOptions,
): Promise<void> {
  const wanted = paths.map((path) => {
    const file = hub.files.find((listed) => listed.path === path);
    if (!file) throw new Error(`${hub.repo} has no ${path}`);
    return file;
  });
  const files: Record<string, string> = {};
  for (const file of wanted) files[file.path] = `sha256:${await transfer(endpoint, hub, file, options)}`;
  options.report({ task: `importing ${hub.repo} as ${model}` });
  const request = { model, files, quantize, template };
  await askOllama(endpoint, created, { signal: options.signal }, (client) => client.create(request));
}

/** Makes one file of the hub a blob of Ollama's, and gives its sha256. */
async function transfer(endpoint: Endpoint, hub: HubRepo, file: HubFile, options: FetchOptions): Promise<string> {
  if (file.sha256 && (await hasBlob(endpoint, file.sha256, options.signal))) return file.sha256;
  const downloaded = await download(hub, file, options);
  await upload(endpoint, downloaded, options.signal);
  await rm(downloaded.path, { force: true });
  return downloaded.sha256;
}

/** Uploads a file unless the server has it, and gives the server's name for it. */
async function blobOf(endpoint: Endpoint, file: WeightsFile, signal: AbortSignal): Promise<string> {
  if (!(await hasBlob(endpoint, file.sha256, signal))) await upload(endpoint, file, signal);
  return `sha256:${file.sha256}`;
}

function hasBlob(endpoint: Endpoint, sha256: string, signal: AbortSignal): Promise<boolean> {
  return askBlob(endpoint, sha256, { method: "HEAD" }, signal).then(
    () => true,
    () => false,
  );
}

async function upload(endpoint: Endpoint, { path, sha256 }: WeightsFile, signal: AbortSignal): Promise<void> {
  await askBlob(endpoint, sha256, { method: "POST", body: createReadStream(path) }, signal);
}

function askBlob(endpoint: Endpoint, sha256: string, init: RequestInit, signal: AbortSignal): Promise<string> {
  const url = `${endpoint.url}/api/blobs/sha256:${sha256}`;
  return endpoint.ask(z.string(), { signal }, async (fetch) => (await fetch(url, init)).text());
}
