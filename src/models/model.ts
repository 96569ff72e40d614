import type { Question } from "../question.js";

/** Which weights answered. */
export interface Pin {
  name: string;
  /** 64 hexadecimal digits. */
  digest: string;
  quantization: string | null;
  /** The server's kind and version, such as "ollama 0.24.0". */
  server: string;
}

/** Milliseconds, by the server's own count. Nought where it does not say. */
export interface Spent {
  load: number;
  prompt: number;
  output: number;
}

export interface Answer {
  /** As it came: never trimmed or repaired. It may be empty. */
  text: string;
  thinking: string | null;
  tokensIn: number;
  tokensOut: number;
  /** Why the server stopped: "stop", "length", "aborted" or its own word. */
  stop: string;
  spent: Spent;
}

export interface Generator {
  pin: Pin;
  /** Throws a `ModelFailure`, or the signal's reason once that is aborted. */
  generate(question: Question, signal: AbortSignal): Promise<Answer>;
}

/** Some embedders want a different prefix on what is searched and on what it is searched with. */
export type Purpose = "memory" | "question";

export interface Embedder {
  pin: Pin;
  /** One call to the server, and one vector a text. Throws as `generate` does. */
  embed(
    texts: readonly { text: string; purpose: Purpose }[],
    signal: AbortSignal,
  ): Promise<{ vectors: Float32Array[]; loadMs: number }>;
}

export interface Models {
  generator: Generator;
  embedder: Embedder;
  /** Whether both are loaded now, so that embedding costs no swap. Never throws. */
  sideBySide(): Promise<boolean>;
  /** The processor or GPU that answers, as far as the server tells. Never throws. */
  processor(): Promise<string>;
}

/** Finds, starts or installs the servers, and gets their models ready. */
export interface ModelSource {
  /**
   * One attempt, which throws a `ModelFailure` that names the fix. Call it again to probe after an outage:
   * that is quick when nothing has changed, and restarts a server of our own that has died.
   */
  ready(signal: AbortSignal): Promise<Models>;
  /** Stops a server that we started, within a second. */
  close(): Promise<void>;
}
