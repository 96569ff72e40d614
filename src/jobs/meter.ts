import type { Embedder, Generator, Spent } from "../models/model.js";
import type { Call } from "../store/tables/call.js";
import type { Answering } from "./answer.js";

/**
 * Time is added up in laps, and a longer lap than this is left out. While the model works a timer keeps the laps short,
 * so a long one means that the process slept, or that it waited for a store or a queue that was away.
 */
const LONGEST_LAP_MS = 1000;
const LAP_MS = 200;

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
  const { generator } = models;
  let lapBegan = performance.now();
  let busyMs = billed(owedMs);
  const spent = { started_at: new Date(Date.now() - busyMs), load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0 };

  /** Gives the busy time so far. */
  const lap = (): number => {
    const now = performance.now();
    busyMs += billed(now - lapBegan);
    lapBegan = now;
    return busyMs;
  };
  const timed = async <Result>(call: () => Promise<Result>): Promise<[result: Result, ms: number]> => {
    const before = lap();
    const laps = setInterval(lap, LAP_MS);
    const result = await call().finally(() => clearInterval(laps));
    return [result, lap() - before];
  };
  const generating = async <Result extends { spent: Spent }>(call: () => Promise<Result>): Promise<Result> => {
    const [result, ms] = await timed(call);
    // The server's own counts run on through a sleep, so they are held to the time that is billed.
    const load = Math.min(result.spent.load, ms);
    const prompt = Math.min(result.spent.prompt, ms - load);
    spent.load_ms += load;
    spent.prompt_ms += prompt;
    // The server's count of the output leaves out sampling and the grammar, so this goes by the wall.
    spent.output_ms += ms - load - prompt;
    return result;
  };
  return {
    pin: generator.pin,
    tuned: generator.adapter !== undefined,
    embed: async (texts) => {
      const [{ vectors = [], loadMs = 0 } = {}, ms] = await timed(async () => models.embedder?.embed(texts, signal));
      spent.load_ms += Math.min(loadMs, ms);
      spent.embed_ms += Math.max(0, ms - loadMs);
      return vectors;
    },
    generate: (question) => generating(() => generator.generate(question, signal)),
    score: (scoring) => generating(() => generator.score(scoring, signal)),
    read: () => ({ ...spent, busy_ms: lap() }),
  };
}

function billed(lapMs: number): number {
  return lapMs > LONGEST_LAP_MS ? 0 : lapMs;
}
