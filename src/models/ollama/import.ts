import { hash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import type { HubImport } from "../choices.js";
import type { Endpoint } from "../http/endpoint.js";
import type { Report } from "../model.js";
import { type HubFile, HubRepo } from "../weights/hub.js";
import { askOllama } from "./api.js";

const created = z.object({ status: z.literal("success") });

/**
 * Passes a repository's files from the hub to Ollama, which converts them. Nothing is kept on the way,
 * and the model is listed only after the last step, so an interrupted import leaves nothing that looks finished.
 */
export async function importModel(
  endpoint: Endpoint,
  model: string,
  { repo, files: paths, quantize, template }: HubImport,
  { mirror, report, signal }: { mirror: string | undefined; report: Report; signal: AbortSignal },
): Promise<void> {
  const hub = new HubRepo(repo, mirror, signal);
  const files: Record<string, string> = {};
  try {
    const wanted = await hub.find(paths);
    const total = wanted.reduce((sum, file) => sum + file.size, 0);
    let done = 0;
    const advance = (bytes: number): void => {
      done += bytes;
      report({ task: `downloading ${repo}`, done, total });
    };
    for (const file of wanted) files[file.path] = await transfer(hub, file, endpoint, advance);
  } finally {
    await hub.close();
  }
  report({ task: `importing ${repo} as ${model}` });
  const request = { model, files, quantize, template };
  await askOllama(endpoint, created, { signal }, (client) => client.create(request));
}

/** Makes one file a blob of Ollama's, and returns its digest. */
async function transfer(
  hub: HubRepo,
  file: HubFile,
  endpoint: Endpoint,
  advance: (bytes: number) => void,
): Promise<string> {
  const blob = (digest: string, init: RequestInit): Promise<string> =>
    endpoint.ask(z.string(), { signal: hub.signal }, async (fetch) =>
      (await fetch(`${endpoint.url}/api/blobs/${digest}`, init)).text(),
    );

  if (!file.sha256) {
    // A blob is sent under its digest, so a small file is read whole to work that out.
    const body = await buffer(hub.read(file));
    const digest = `sha256:${hash("sha256", body)}`;
    await blob(digest, { method: "POST", body });
    advance(file.size);
    return digest;
  }

  const digest = `sha256:${file.sha256}`;
  const held = await blob(digest, { method: "HEAD" }).then(
    () => true,
    () => false,
  );
  if (held) {
    advance(file.size);
    return digest;
  }

  // The upload fails when the download does, and it is the download's reason that helps.
  let downloadError: unknown;
  async function* body(): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of hub.read(file)) {
        yield chunk;
        advance(chunk.length);
      }
    } catch (error) {
      downloadError = error;
      throw error;
    }
  }
  await blob(digest, { method: "POST", body: body() }).catch((error) => Promise.reject(downloadError ?? error));
  return digest;
}
