import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Choice } from "../choices.js";
import { ModelFailure } from "../failure.js";
import type { WeightsFile } from "../weights/cache.js";
import { type FetchOptions, openRepo } from "../weights/hub.js";
import { findBlobs, moveModel, ownStore } from "../weights/ollama-store.js";
import { importSafetensors } from "./import.js";
import { ownOllama } from "./install.js";
import { startOllama } from "./start.js";

/** Makes a GGUF from safetensors, with an Ollama 0.24 of our own that runs only for this. Later ones cannot convert. */
export async function convertToGguf({ name, import: source }: Choice, options: FetchOptions): Promise<WeightsFile> {
  if (!source) throw new Error("no GGUF of it is on this machine, and models.json names no repository for it");
  const { env, signal } = options;
  // Before Ollama is installed, which would be in vain if the hub is out of reach.
  const hub = await openRepo(source, options);
  const program = await ownOllama(options);
  if (!program) throw new Error("converting its safetensors needs Ollama 0.24, which needs micromamba, mamba or conda");
  // Ollama keeps the safetensors and a 16-bit copy, seven times the size of the result, so it works in a store apart.
  const scratch = join(ownStore(env), `converting-${encodeURIComponent(name)}`);
  try {
    const server = await startOllama(program, { ...env, OLLAMA_MODELS: scratch }, signal);
    await importSafetensors(server.endpoint, name, source, hub, options).finally(server.stop);
  } catch (error) {
    // The user is not running on this Ollama, so its failure is only one more reason why the model cannot be had.
    throw error instanceof ModelFailure ? new Error(`converting it failed: ${error.reason}`) : error;
  }
  await moveModel(name, scratch, ownStore(env));
  await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  const [blob] = await findBlobs(name, env, signal);
  if (!blob) throw new Error("Ollama converted it, and left no GGUF");
  return blob;
}
