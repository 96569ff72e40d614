import { type Embedding, embeddingOf, NO_EMBEDDING } from "../mind/embedding.js";
import { ModelFailure } from "../models/failure.js";
import type { Pin } from "../models/model.js";
import type { Sql } from "../store/sql.js";
import { readVectors, storeVectors, type Text, type TextVector } from "../store/tables/vector.js";
import { embedEach } from "./embed-each.js";
import type { Meter } from "./meter.js";

export const BATCH = 32;
const READ_AT_ONCE = 1000;
const QUOTED = 60;

/** A cache of one embedding model's vectors, in front of the store. Vectors of different models are never mixed. */
export interface Vectors {
  get(text: Text): Embedding | undefined;
  /** Loads these from the store. Returns those that have no vector yet, without duplicates. */
  load(texts: readonly Text[]): Promise<Text[]>;
  /** Embeds these in batches, and keeps them. One that is refused has `NO_EMBEDDING`, until the worker starts again. */
  make(texts: readonly Text[], meter: Meter): Promise<void>;
  /** Embeds a text that will not come again, and does not keep it. */
  once(text: Text, meter: Meter): Promise<Embedding>;
}

/** For a worker with no embedder. */
export const NO_VECTORS: Vectors = {
  get: () => NO_EMBEDDING,
  load: async () => [],
  make: async () => {},
  once: async () => NO_EMBEDDING,
};

/** `warn` is told of each text that the embedder refuses. */
export function openVectors(sql: Sql, pin: Pin, warn: (message: string) => void): Vectors {
  const known = { memory: new Map<string, Embedding>(), question: new Map<string, Embedding>() };
  const get = ({ purpose, text }: Text): Embedding | undefined => known[purpose].get(text);
  const hold = (vectors: readonly TextVector[]): void => {
    for (const { purpose, text, values } of vectors) known[purpose].set(text, embeddingOf(values));
  };
  const keep = (vectors: readonly TextVector[]): Promise<void> => storeVectors(sql, pin, vectors).then(hold);
  const refused = ({ text }: Text, { reason }: ModelFailure): Embedding => {
    warn(
      `${pin.name} cannot embed ${JSON.stringify(text.slice(0, QUOTED))} (${reason}), so recall gives it no relevance.`,
    );
    return NO_EMBEDDING;
  };
  return {
    get,
    load: async (texts) => {
      const unknown = [
        ...new Map(texts.filter((one) => !get(one)).map((one) => [one.purpose + one.text, one])).values(),
      ];
      for (const some of chunks(unknown, READ_AT_ONCE)) hold(await readVectors(sql, pin.digest, some));
      return unknown.filter((one) => !get(one));
    },
    make: async (texts, meter) => {
      // Each batch is stored while the next is embedded.
      let keeping: Promise<void> | undefined;
      for (const batch of chunks(texts, BATCH)) {
        const [results] = await Promise.all([embedEach(batch, meter), keeping]);
        const made: TextVector[] = [];
        for (const [index, values] of results.entries()) {
          const one = batch[index] as Text;
          if (values instanceof ModelFailure) known[one.purpose].set(one.text, refused(one, values));
          else made.push({ ...one, values });
        }
        keeping = keep(made);
      }
      await keeping;
    },
    once: async (text, meter) => {
      const [values] = await embedEach([text], meter);
      return values instanceof ModelFailure ? refused(text, values) : embeddingOf(values as Float32Array);
    },
  };
}

function* chunks<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
