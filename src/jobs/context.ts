import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import { FIRST_HISTORY } from "../measure/history.js";
import type { Memory } from "../mind/recall.js";
import { append, emptyStream, type Stream } from "../mind/stream.js";
import type { Models } from "../models/model.js";
import type { Store } from "../store/store.js";
import { LATEST, type PastMember, readCastAt } from "../store/tables/cast.js";
import { readLineage } from "../store/tables/history.js";
import { memoriesAfter } from "../store/tables/memory.js";
import { type Run, readRun } from "../store/tables/run.js";
import { NO_VECTORS, openVectors, type Vectors } from "./vectors.js";

const MEMORIES_AT_ONCE = 10_000;
/** Once a server is seen to hold only one model at a time, it is not checked again for this long. */
const ASK_AGAIN_MS = 10_000;

/** Without an embedder, recall goes by recency and weight. */
export type WorkerModels = Omit<Models, "embedder"> & Partial<Pick<Models, "embedder">>;

/** What a worker caches between jobs. All of it can be read again from the store. */
export interface WorkerContext {
  store: Store;
  models: WorkerModels;
  vectors: Vectors;
  embedsWithoutSwap(): Promise<boolean>;
  run(id: number): Promise<Run>;
  /** Everybody who had joined by this tick, as they were then. Given the world's count of cast changes, it is cached until that moves. */
  castAt(tick: number, changes?: number): Promise<Character[]>;
  /** Call it as a job begins. From then on, all that it gives is from this history's past. */
  enter(history: number): Promise<void>;
  /** A character's memories, up to the last save. */
  stream(character: BodyId): Promise<Stream>;
}

export function openContext(store: Store, models: WorkerModels, warn: (message: string) => void): WorkerContext {
  const { sql } = store;
  const streams = new Map<BodyId, { stream: Stream; newest: number }>();
  let history = FIRST_HISTORY.id;
  let run: Run | undefined;
  let cast: { changes?: number; members: PastMember[] } | undefined;
  let swapsUntil = 0;
  const context: WorkerContext = {
    store,
    models,
    vectors: models.embedder ? openVectors(sql, models.embedder.pin, warn) : NO_VECTORS,
    embedsWithoutSwap: async () => {
      if (performance.now() < swapsUntil) return false;
      if (await context.models.sideBySide()) return true;
      swapsUntil = performance.now() + ASK_AGAIN_MS;
      return false;
    },
    run: async (id) => {
      if (run?.id !== id) run = await readRun(sql, id);
      return run;
    },
    castAt: async (tick, changes) => {
      if (!cast || changes === undefined || cast.changes !== changes)
        cast = { changes, members: await readCastAt(sql, LATEST, history) };
      return cast.members.every(({ since }) => since <= tick) ? cast.members : readCastAt(sql, tick, history);
    },
    enter: async (entered) => {
      if (entered === history) return;
      const past = await readLineage(sql, entered);
      // Two histories share their past up to some point, and nothing after it. What is shared need not be read again.
      const isShared = ({ id }: Memory): boolean =>
        past.some((span) => id > span.after_memory && id <= span.last_memory);
      for (const [character, { stream }] of streams) {
        const all = stream.all.slice(0, stream.all.findLastIndex(isShared) + 1);
        streams.set(character, { stream: { ...emptyStream(), all, waiting: [...all] }, newest: all.at(-1)?.id ?? 0 });
      }
      history = entered;
      cast = undefined;
    },
    stream: async (character) => {
      const held = streams.get(character) ?? { stream: emptyStream(), newest: 0 };
      streams.set(character, held);
      for (;;) {
        const memories = await memoriesAfter(sql, history, character, held.newest, MEMORIES_AT_ONCE);
        append(held.stream, memories);
        held.newest = memories.at(-1)?.id ?? held.newest;
        if (memories.length < MEMORIES_AT_ONCE) return held.stream;
      }
    },
  };
  return context;
}
