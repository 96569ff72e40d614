import type { LlamaContextSequence, LlamaModel, SequenceEvaluateOptions, Token } from "node-llama-cpp";

/** The generating model's context, and the tokens that it has read. No other file touches either. */
export class Sequence {
  #sequence: LlamaContextSequence | undefined;

  constructor(readonly model: LlamaModel) {}

  /** Makes room for `size` tokens. A context cannot grow, so a larger one starts empty. */
  async reserve(size: number): Promise<LlamaContextSequence> {
    if (this.#sequence && this.#sequence.contextSize >= size) return this.#sequence;
    await this.#sequence?.context.dispose();
    this.#sequence = undefined;
    const context = await this.model.createContext({ contextSize: size, threads: this.model.llama.maxThreads });
    this.#sequence = context.getSequence();
    return this.#sequence;
  }

  /** The tokens that follow `prompt`, until the model ends its text. A prefix that is already held is not read again. */
  async *continue(prompt: readonly Token[], sampling: SequenceEvaluateOptions): AsyncGenerator<Token> {
    const sequence = await this.reserve(prompt.length);
    // The last token is always read, since reading it is what predicts the next.
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    yield* sequence.evaluate(prompt.slice(sequence.nextTokenIndex), sampling);
  }
}
