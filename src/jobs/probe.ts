import { FAILURES, ModelFailure } from "../models/failure.js";
import { readWorld } from "../store/tables/world.js";
import type { WorkerContext } from "./context.js";

/**
 * Throws while the server is still out. A server can list a model that it cannot load, and only a call shows that,
 * so this makes the least of calls, in place of a villager's.
 */
export async function probe({ store, models, run }: WorkerContext, signal: AbortSignal): Promise<void> {
  const { context } = (await run((await readWorld(store)).run)).settings.profile;
  const prompt = "Ready?";
  try {
    await models.embedder.embed([{ text: prompt, purpose: "question" }], signal);
    await models.generator.generate({ prompt, limit: 1, context, temperature: 0, seed: 0, thinking: 0 }, signal);
  } catch (error) {
    if (!(error instanceof ModelFailure) || FAILURES[error.failure] === "outage") throw error;
  }
}
