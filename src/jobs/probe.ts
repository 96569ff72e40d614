// A server can list a model that it cannot load, and only a call shows that. So these make the least of calls.

import { FAILURES, ModelFailure } from "../models/failure.js";
import type { Embedder, Generator } from "../models/model.js";
import type { Store } from "../store/store.js";
import { readRun } from "../store/tables/run.js";
import { readWorld } from "../store/tables/world.js";
import { PLAIN_TEXT } from "./embed-each.js";

/** Throws while the model that plans is still out. */
export async function probeGenerator(generator: Generator, store: Store, signal: AbortSignal): Promise<void> {
  const { context } = (await readRun(store.sql, (await readWorld(store)).run)).settings.profile;
  try {
    await generator.generate({ prompt: "Ready?", limit: 1, context, temperature: 0, seed: 0, thinking: 0 }, signal);
  } catch (error) {
    if (!(error instanceof ModelFailure) || FAILURES[error.failure] === "outage") throw error;
  }
}

/** The embedder if it works, and otherwise its failure. */
export async function probeEmbedder(
  embedder: Embedder | ModelFailure,
  signal: AbortSignal,
): Promise<Embedder | ModelFailure> {
  if (embedder instanceof ModelFailure) return embedder;
  try {
    await embedder.embed([PLAIN_TEXT], signal);
    return embedder;
  } catch (error) {
    if (error instanceof ModelFailure) return error;
    throw error;
  }
}
