import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { sameModel } from "../choices.js";
import type { Environment } from "../model.js";
import { cacheDirectory, readRecord, sha256Of, sizeOf, type WeightsFile } from "./cache.js";

const manifestFile = z.object({
  layers: z.array(
    z.object({ mediaType: z.string(), digest: z.string().regex(/^sha256:[0-9a-f]{64}$/), size: z.int() }),
  ),
});

/** A GGUF among Ollama's blobs. */
export interface OllamaBlob extends WeightsFile {
  /** The digest that Ollama gives the model, which is that of its manifest. */
  ollamaDigest: string;
}

/** Where an Ollama that we installed keeps its models. */
export function ownStore(env: Environment): string {
  return env.OLLAMA_MODELS || join(cacheDirectory(env), "models");
}

/** Finds a model in our own Ollama's store and in the user's, by reading them. No server is needed. */
export async function findBlobs(name: string, env: Environment, signal: AbortSignal): Promise<OllamaBlob[]> {
  const home = env.HOME ?? env.USERPROFILE;
  const stores = [ownStore(env), ...(home && !env.OLLAMA_MODELS ? [join(home, ".ollama", "models")] : [])];
  const blobs = await Promise.all(stores.map((store) => findBlob(name, store, signal)));
  return blobs.filter((blob) => blob !== undefined);
}

async function findBlob(name: string, store: string, signal: AbortSignal): Promise<OllamaBlob | undefined> {
  const manifests = join(store, "manifests");
  const paths = await readdir(manifests, { recursive: true }).catch(() => []);
  const found = paths.find((path) => sameModel(nameAt(path), name));
  if (!found) return undefined;
  const manifest = await readRecord(join(manifests, found), manifestFile);
  const layer = manifest?.layers.find(({ mediaType }) => mediaType === "application/vnd.ollama.image.model");
  if (!layer) return undefined;
  const sha256 = layer.digest.slice("sha256:".length);
  const path = join(store, "blobs", `sha256-${sha256}`);
  if ((await sizeOf(path)) !== layer.size) return undefined;
  return { path, sha256, ollamaDigest: await sha256Of(join(manifests, found), signal) };
}

/** A manifest lies at `host/namespace/model/tag`, and a name leaves out the usual host and namespace. */
function nameAt(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/^registry\.ollama\.ai\/(library\/)?/, "")
    .replace(/\/([^/]+)$/, ":$1");
}
