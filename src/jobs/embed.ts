import { foreseenLines } from "../mind/situation.js";
import { newestMemory } from "../store/memory.js";
import type { Errand } from "../store/request.js";
import { embeddedThrough, markEmbedded, unembedded } from "../store/vector.js";
import type { Desk } from "./desk.js";
import type { Meter } from "./meter.js";

const MEMORIES_A_PASS = 1000;

/**
 * One wave: gives a vector to every memory that lacks one, and to the situation lines that can be foreseen.
 * Under a new embedder that is every memory there is, so a wave is also the backfill.
 */
export async function embedWave(
  desk: Desk,
  meter: Meter,
  errand: Errand,
  progress: (doing: string) => void,
): Promise<void> {
  const { vectors, store } = desk;
  const { thinking } = await desk.run(errand.run);
  const lines = foreseenLines(await desk.cast(errand.cast_changes), thinking);
  await vectors.make(await vectors.load(lines.map((text) => ({ purpose: "question", text }))), meter);

  const newest = await newestMemory(store.sql);
  for (let after = await embeddedThrough(store.sql, vectors.digest); after < newest; after += MEMORIES_A_PASS) {
    const upTo = Math.min(newest, after + MEMORIES_A_PASS);
    if (upTo < newest) progress(`embedding memories with ${desk.models.embedder.pin.name}: ${after} of ${newest}`);
    await vectors.make(await unembedded(store.sql, vectors.digest, after, upTo), meter);
    await markEmbedded(store.sql, vectors.digest, upTo);
  }
}
