import { z } from "zod";
import type { Endpoint } from "../http/endpoint.js";
import type { FetchOptions } from "../weights/hub.js";
import { askOllama } from "./api.js";

/** A firewall that drops packets would otherwise hold up the next choice for minutes. */
const MANIFEST_MS = 15_000;

/** Has Ollama fetch a model from its registry. Ollama checks the digests, and lists the model only once it is whole. */
export async function pull(endpoint: Endpoint, model: string, { report, signal }: FetchOptions): Promise<void> {
  const task = `downloading ${model}`;
  const layers = new Map<string, { done: number; total: number }>();
  const sum = (key: "done" | "total"): number => [...layers.values()].reduce((all, layer) => all + layer[key], 0);
  report({ task: `looking for ${model} in Ollama's registry` });
  const silent = new AbortController();
  const timer = setTimeout(() => silent.abort(new Error("Ollama's registry did not answer")), MANIFEST_MS);
  const limits = { signal: AbortSignal.any([signal, silent.signal]), replyBytes: Infinity };
  await askOllama(endpoint, z.void(), limits, async (client) => {
    for await (const { digest, completed = 0, total } of await client.pull({ model, stream: true })) {
      if (!total) continue;
      clearTimeout(timer);
      layers.set(digest, { done: completed, total });
      report({ task, done: sum("done"), total: sum("total") });
    }
  }).finally(() => clearTimeout(timer));
}
