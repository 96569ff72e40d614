import type { Embedder, Generator, Spent } from "../models/model.js";
import type { Call } from "../store/tables/call.js";
import type { Answering } from "./answer.js";

export type Reading = Pick<Call, "started_at" | "busy_ms" | "load_ms" | "embed_ms" | "prompt_ms" | "output_ms">;

/** The models, wrapped so that one job's time is split by where it went. */
export interface Meter extends Answering {
  /** Gives no vectors if there is no embedder. */
  embed(texts: Parameters<Embedder["embed"]>[0]): Promise<Float32Array[]>;
  read(): Reading;
}

/** `owedMs` is the end of the job before, which came after its call was written and is still the worker's time. */
export function startMeter(
  models: { generator: Generator; embedder?: Embedder },
  signal: AbortSignal,
  owedMs: number,
): Meter {
  const started = performance.now() - owedMs;
  const spent = { started_at: new Date(Date.now() - owedMs), load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0 };
  const { generator } = models;
  const timed = async <Result extends { spent: Spent }>(call: () => Promise<Result>): Promise<Result> => {
    const before = performance.now();
    const result = await call();
    spent.load_ms += result.spent.load;
    spent.prompt_ms += result.spent.prompt;
    // The server's own count of the output leaves out sampling and the grammar, so this goes by the wall.
    spent.output_ms += Math.max(0, performance.now() - before - result.spent.load - result.spent.prompt);
    return result;
  };
  return {
    pin: generator.pin,
    tuned: generator.tuned,
    embed: async (texts) => {
      const before = performance.now();
      const { vectors = [], loadMs = 0 } = (await models.embedder?.embed(texts, signal)) ?? {};
      spent.load_ms += loadMs;
      spent.embed_ms += Math.max(0, performance.now() - before - loadMs);
      return vectors;
    },
    generate: (question) => timed(() => generator.generate(question, signal)),
    score: (scoring) => timed(() => generator.score(scoring, signal)),
    read: () => ({ ...spent, busy_ms: performance.now() - started }),
  };
}
