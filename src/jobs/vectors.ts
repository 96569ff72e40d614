import { type Embedding, embeddingOf } from "../mind/embedding.js";
import type { Pin } from "../models/model.js";
import type { Sql } from "../store/sql.js";
import { readVectors, storeVectors, type Text, type TextVector } from "../store/tables/vector.js";
import type { Meter } from "./meter.js";

export const BATCH = 32;
const READ_AT_ONCE = 1000;

/** A cache of one embedding model's vectors, in front of the store. Vectors of different models are never mixed. */
export interface Vectors {
  digest: string;
  get(text: Text): Embedding | undefined;
  /** Loads these from the store. Returns those that have no vector yet, without duplicates. */
  load(texts: readonly Text[]): Promise<Text[]>;
  /** Embeds these in batches, and keeps them. */
  make(texts: readonly Text[], meter: Meter): Promise<void>;
}

export function openVectors(sql: Sql, pin: Pin): Vectors {
  const known = { memory: new Map<string, Embedding>(), question: new Map<string, Embedding>() };
  const get = ({ purpose, text }: Text): Embedding | undefined => known[purpose].get(text);
  const hold = (vectors: readonly TextVector[]): void => {
    for (const { purpose, text, values } of vectors) known[purpose].set(text, embeddingOf(values));
  };
  const keep = (vectors: readonly TextVector[]): Promise<void> =>
    storeVectors(sql, pin, vectors).then(() => hold(vectors));
  return {
    digest: pin.digest,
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
        const [values] = await Promise.all([meter.embed(batch), keeping]);
        keeping = keep(batch.map((text, index) => ({ ...text, values: values[index] as Float32Array })));
      }
      await keeping;
    },
  };
}

function* chunks<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
