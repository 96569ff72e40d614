import type { Embedder, Generator } from "../models/model.js";
import type { Call } from "../store/tables/call.js";

export type Reading = Pick<Call, "started_at" | "busy_ms" | "load_ms" | "embed_ms" | "prompt_ms" | "output_ms">;

/** The models, wrapped so that one job's time is split by where it went. */
export interface Meter {
  embed(texts: Parameters<Embedder["embed"]>[0]): Promise<Float32Array[]>;
  generate(question: Parameters<Generator["generate"]>[0]): ReturnType<Generator["generate"]>;
  read(): Reading;
}

/** `owedMs` is the end of the job before, which came after its call was written and is still the worker's time. */
export function startMeter(
  models: { generator: Generator; embedder: Embedder },
  signal: AbortSignal,
  owedMs: number,
): Meter {
  const started = performance.now() - owedMs;
  const spent = { started_at: new Date(Date.now() - owedMs), load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0 };
  return {
    embed: async (texts) => {
      const before = performance.now();
      const { vectors, loadMs } = await models.embedder.embed(texts, signal);
      spent.load_ms += loadMs;
      spent.embed_ms += Math.max(0, performance.now() - before - loadMs);
      return vectors;
    },
    generate: async (question) => {
      const before = performance.now();
      const answer = await models.generator.generate(question, signal);
      spent.load_ms += answer.spent.load;
      spent.prompt_ms += answer.spent.prompt;
      // The server's own count of the output leaves out sampling and the grammar, so this goes by the wall.
      spent.output_ms += Math.max(0, performance.now() - before - answer.spent.load - answer.spent.prompt);
      return answer;
    },
    read: () => ({ ...spent, busy_ms: performance.now() - started }),
  };
}
