import { mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { sameModel } from "../choices.js";
import type { Environment } from "../model.js";
import { cacheDirectory, readRecord, sha256Of, sizeOf, type WeightsFile } from "./cache.js";

const blob = z.object({ mediaType: z.string(), digest: z.string().regex(/^sha256:[0-9a-f]{64}$/), size: z.int() });
const manifestFile = z.object({ config: blob.optional(), layers: z.array(blob) });

type Manifest = z.infer<typeof manifestFile> & { path: string };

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
  return blobs.filter((found) => found !== undefined);
}

/** Moves a model to another store on the same disk. The manifest goes last, so the model is never listed half moved. */
export async function moveModel(name: string, from: string, to: string): Promise<void> {
  const manifest = await findManifest(name, from);
  if (!manifest) return;
  const blobs = [manifest.config ?? [], manifest.layers].flat().map(({ digest }) => blobPath(digest));
  for (const path of [...blobs, manifest.path]) {
    await mkdir(dirname(join(to, path)), { recursive: true });
    await rename(join(from, path), join(to, path));
  }
}

async function findBlob(name: string, store: string, signal: AbortSignal): Promise<OllamaBlob | undefined> {
  const manifest = await findManifest(name, store);
  const layer = manifest?.layers.find(({ mediaType }) => mediaType === "application/vnd.ollama.image.model");
  if (!manifest || !layer) return undefined;
  const path = join(store, blobPath(layer.digest));
  if ((await sizeOf(path)) !== layer.size) return undefined;
  const ollamaDigest = await sha256Of(join(store, manifest.path), signal);
  return { path, sha256: layer.digest.slice("sha256:".length), ollamaDigest };
}

async function findManifest(name: string, store: string): Promise<Manifest | undefined> {
  const paths = await readdir(join(store, "manifests"), { recursive: true }).catch(() => []);
  const found = paths.find((path) => sameModel(nameAt(path), name));
  if (!found) return undefined;
  const path = join("manifests", found);
  const manifest = await readRecord(join(store, path), manifestFile);
  return manifest && { ...manifest, path };
}

function blobPath(digest: string): string {
  return join("blobs", digest.replace(":", "-"));
}

/** A manifest lies at `host/namespace/model/tag`, and a name leaves out the usual host and namespace. */
function nameAt(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/^registry\.ollama\.ai\/(library\/)?/, "")
    .replace(/\/([^/]+)$/, ":$1");
}
