import type { Role } from "../../choices.js";
import type { Answer, Scored, Scoring } from "../../model.js";
import type { Question } from "../../question.js";
import { type Embed, openEmbedding } from "./embed.js";
import { generate } from "./generate.js";
import { describeModel, loadModel, type ModelFacts, startLlama } from "./llama.js";
import { score } from "./score.js";
import { Sequences } from "./sequence.js";

interface Loading {
  role: Role;
  path: string;
  adapter?: string;
  preTokenizer?: string;
}

// The parent loads a role's model before it makes any call that needs it.
let sequences: Sequences;
let embed: Embed;

/** All that the parent can call. Each takes one input and a signal, and the parent's types follow from these. */
export const methods = {
  /** Gives the engine's version. */
  start: async (_: undefined): Promise<string> => `llama.cpp ${(await startLlama()).llamaCppRelease.release}`,

  async load({ role, path, adapter, preTokenizer }: Loading): Promise<ModelFacts> {
    const model = await loadModel(path, preTokenizer);
    if (role === "generate") sequences = new Sequences(model, adapter);
    else embed = await openEmbedding(model);
    return describeModel(model);
  },

  generate: (question: Question, signal: AbortSignal): Promise<Answer> => generate(sequences, question, signal),

  score: (scoring: Scoring): Promise<Scored> => score(sequences, scoring),

  embed: (texts: string[], signal: AbortSignal): Promise<number[][]> => embed(texts, signal),
};
