import type { Role } from "../../choices.js";
import type { Answer } from "../../model.js";
import type { Question } from "../../question.js";
import { type Embed, openEmbedding } from "./embed.js";
import { generate } from "./generate.js";
import { describeModel, loadModel, type ModelFacts, startLlama } from "./llama.js";
import { Sequence } from "./sequence.js";

// The parent loads a role's model before it makes any call that needs it.
let sequence: Sequence;
let embed: Embed;

/** All that the parent can call. Each takes one input and a signal, and the parent's types follow from these. */
export const methods = {
  /** Gives the engine's version. */
  start: async (_: undefined): Promise<string> => `llama.cpp ${(await startLlama()).llamaCppRelease.release}`,

  async load({ role, path }: { role: Role; path: string }): Promise<ModelFacts> {
    const model = await loadModel(path);
    if (role === "generate") sequence = new Sequence(model);
    else embed = await openEmbedding(model);
    return describeModel(model);
  },

  generate: (question: Question, signal: AbortSignal): Promise<Answer> => generate(sequence, question, signal),

  embed: (texts: string[], signal: AbortSignal): Promise<number[][]> => embed(texts, signal),
};
