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
  if (!(await hasBlob(endpoint, gguf.sha256, signal))) await upload(endpoint, gguf, signal);
  const request = {
    model: choice.name,
    files: { "model.gguf": `sha256:${gguf.sha256}` },
    template: choice.import?.template,
  };
  await askOllama(endpoint, created, { signal }, (client) => client.create(request));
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
