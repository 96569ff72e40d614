import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Choice, Role } from "../choices.js";
import { checkedEmbedder } from "../embedder.js";
import type { Backend, BackendOptions, Pin, Spent } from "../model.js";
import { findBlobs } from "../weights/ollama-store.js";
import { RecentFailures } from "../weights/recent-failures.js";
import { EngineClient } from "./client.js";
import type { Input } from "./protocol.js";
import { type Chosen, firstAvailable } from "./weights.js";

/** llama.cpp in a child process, which holds both models at once. */
export function openBuiltin({ choices, deadlineMs, env, report }: BackendOptions): Backend {
  const engine = new EngineClient("#builtin-child", env, deadlineMs);
  const failures = new RecentFailures(report);
  /** Kept, so that a run does not change its model when a better one turns up. */
  const chosen: Partial<Record<Role, Chosen>> = {};
  let processor = "unknown";

  async function prepare(role: Role, signal: AbortSignal): Promise<{ choice: Choice; model: Input<"load">; pin: Pin }> {
    // First, so that nothing is downloaded for an engine that cannot run.
    const version = await engine.start(signal);
    chosen[role] ??= await firstAvailable(role, choices[role], failures, { env, report, signal });
    const { choice, path, sha256 } = chosen[role];
    const model = { role, path, adapter: choice.adapter, preTokenizer: choice.pre_tokenizer };
    const { quantization, runsOn } = await engine.load(model, signal);
    if (role === "generate") processor = runsOn;
    return { choice, model, pin: { name: choice.name, digest: sha256, quantization, server: `builtin ${version}` } };
  }

  return {
    async generator(signal) {
      const { model, pin } = await prepare("generate", signal);
      const timed = <Output extends { spent: Spent }>({
        output,
        loadMs,
      }: {
        output: Output;
        loadMs: number;
      }): Output => ({
        ...output,
        spent: { ...output.spent, load: output.spent.load + loadMs },
      });
      return {
        pin,
        adapter: model.adapter && hash("sha256", await readFile(model.adapter)),
        generate: (question, callSignal) => engine.call(model, "generate", question, callSignal).then(timed),
        score: (scoring, callSignal) => engine.call(model, "score", scoring, callSignal).then(timed),
      };
    },

    async embedder(signal) {
      const { choice, model, pin } = await prepare("embed", signal);
      const sameFile = (await findBlobs(pin.name, env, signal)).filter(({ sha256 }) => sha256 === pin.digest);
      const embedder = checkedEmbedder(pin, choice, async (texts, callSignal) => {
        const { output, loadMs } = await engine.call(model, "embed", texts, callSignal);
        return { rows: output, loadMs };
      });
      return { ...embedder, otherDigests: sameFile.map(({ ollamaDigest }) => ollamaDigest) };
    },
    sideBySide: async () => true,
    processor: async () => processor,
    close: () => engine.close(),
  };
}
