import { foreseenLines } from "../mind/situation.js";
import { newestMemory } from "../store/tables/memory.js";
import type { LoadedRequest } from "../store/tables/request.js";
import { embeddedThrough, markEmbedded, unembedded } from "../store/tables/vector.js";
import type { WorkerContext } from "./context.js";
import type { Meter } from "./meter.js";

const MEMORIES_A_PASS = 1000;

/**
 * One wave: gives a vector to every memory that lacks one, and to the situation lines that can be foreseen.
 * After a change of embedding model no memory has one, so the same job does the backfill.
 */
export async function embedWave(
  context: WorkerContext,
  meter: Meter,
  loaded: LoadedRequest,
  progress: (doing: string) => void,
): Promise<void> {
  const { vectors, store, models } = context;
  if (!models.embedder) return;
  const { name, digest } = models.embedder.pin;
  const { settings } = await context.run(loaded.run);
  const lines = foreseenLines(await context.castAt(loaded.tick, loaded.cast_changes), settings);
  await vectors.make(await vectors.load(lines.map((text) => ({ purpose: "question", text }))), meter);

  const newest = await newestMemory(store.sql);
  for (let after = await embeddedThrough(store.sql, digest); after < newest; after += MEMORIES_A_PASS) {
    const upTo = Math.min(newest, after + MEMORIES_A_PASS);
    if (upTo < newest) progress(`embedding memories with ${name}: ${after} of ${newest}`);
    await vectors.make(await unembedded(store.sql, digest, after, upTo), meter);
    await markEmbedded(store.sql, digest, upTo);
  }
}
