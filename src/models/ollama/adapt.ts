import { hash } from "node:crypto";
import { type FailureName, ModelFailure } from "../failure.js";
import type { Endpoint } from "../http/endpoint.js";
import { sha256Of } from "../weights/cache.js";
import type { FetchOptions } from "../weights/hub.js";
import { type Adapted, ollamaGenerator } from "./api.js";
import { importAdapter } from "./import.js";
import type { Supplied } from "./supply.js";

/** No model is sure of both, so two scores of 0 mean that the server gave no probabilities. */
const TRIAL = {
  prompt: "One, two,",
  endings: [" three", " soup"],
  raw: true,
  limit: 1,
  temperature: 0,
  seed: 0,
  thinking: 0,
};

/** These say nothing of whether the server can run an adapter, so it is tried again. */
const PASSING: readonly FailureName[] = ["unreachable", "timed out", "busy", "out of memory"];

export interface AdaptOptions extends Omit<FetchOptions, "env"> {
  deadlineMs: number;
  /** The context that calls will use. A trial with another would cost a second load. */
  context: number;
}

/** Puts a choice's adapter over its model. Where this Ollama cannot run one, it says why and gives undefined. */
export async function adapt(endpoint: Endpoint, model: Supplied, options: AdaptOptions): Promise<Adapted | undefined> {
  const { signal, report, deadlineMs, context } = options;
  const { pin, choice } = model;
  if (!choice.adapter) return undefined;
  const sha256 = await sha256Of(choice.adapter, signal);
  const adapted = { name: `firstlight-adapted:${hash("sha256", pin.digest + sha256).slice(0, 12)}`, sha256 };
  try {
    await importAdapter(endpoint, adapted.name, pin.name, { path: choice.adapter, sha256 }, signal);
    // Ollama's newer runner accepts an adapter, and fails only when it is loaded.
    const tried = await ollamaGenerator(endpoint, model, deadlineMs, adapted).score({ ...TRIAL, context }, signal);
    if ("bounds" in tried && tried.bounds.some(({ logProb }) => logProb < 0)) return adapted;
    throw new ModelFailure("bad request", "it gives no probabilities");
  } catch (error) {
    if (!(error instanceof ModelFailure) || PASSING.includes(error.failure)) throw error;
    const fix = "Use --engine builtin, or an Ollama from 0.13 to 0.33 without OLLAMA_NEW_ENGINE.";
    report({
      task: `${pin.name} will choose far worse, as this Ollama cannot run its adapter (${error.reason}). ${fix}`,
    });
    return undefined;
  }
}
