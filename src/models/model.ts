import type { Choice, Purpose, Role } from "./choices.js";
import type { ModelFailure } from "./failure.js";
import type { Question } from "./question.js";

export type Environment = Record<string, string | undefined>;

/** Slow work under way, in bytes. A task with no total is a plain notice. */
export interface Progress {
  task: string;
  done?: number;
  total?: number;
}

export type Report = (event: Progress) => void;

/** Which weights answered. */
export interface Pin {
  name: string;
  /** 64 hexadecimal digits. */
  digest: string;
  quantization: string | null;
  /** The server's kind and version, such as "ollama 0.24.0". */
  server: string;
}

/** Milliseconds, by the server's own count. Zero where it does not say. */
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

/** One pass towards the probabilities of the ways in which a prompt might go on. */
export interface Scoring extends Question {
  /** For a model that is not `tuned`, each is a JSON string. */
  endings: readonly string[];
  /** The ending to score exactly. Without it, as little is read as gives every ending a bound. */
  lead?: number;
}

/** An ending's log-probability or, until it is `exact`, the most that this can be. */
export interface Bound {
  logProb: number;
  exact: boolean;
  /** The share of the ending that has been read, if the back end can tell. */
  read?: number;
  /** The part of `logProb` that is its last token's, if the back end can tell. */
  last?: number;
}

/** A server that gives no probabilities is held to the endings, and gives its `reply`. */
export type Scored = Omit<Answer, "text"> & ({ bounds: Bound[]; picked?: number } | { reply: string });

export interface Generator {
  pin: Pin;
  /** The sha256 of an adapter that was trained on Firstlight's scenes. Raw prompts go through it. */
  adapter?: string;
  /** Throws as `generate` does. */
  score(scoring: Scoring, signal: AbortSignal): Promise<Scored>;
  /** Throws a `ModelFailure`, or the signal's reason once that is aborted. */
  generate(question: Question, signal: AbortSignal): Promise<Answer>;
}

export interface Embedder {
  pin: Pin;
  /** What another engine calls the same weights, so that a world that was run there accepts this embedder. */
  otherDigests?: readonly string[];
  /** One call to the server, and one vector a text. Throws as `generate` does. */
  embed(
    texts: readonly { text: string; purpose: Purpose }[],
    signal: AbortSignal,
  ): Promise<{ vectors: Float32Array[]; loadMs: number }>;
}

/** One way to run models. Each has a folder here, and `source.ts` picks one for each role. */
export interface Backend {
  /** Gets the role's model ready, as `ModelSource.ready` does for both. */
  generator(signal: AbortSignal): Promise<Generator>;
  embedder(signal: AbortSignal): Promise<Embedder>;
  /** Whether these models are all loaded now. Never throws. */
  sideBySide(pins: readonly Pin[]): Promise<boolean>;
  /** The processor or GPU that runs this model, or "unknown". Never throws. */
  processor(pin: Pin): Promise<string>;
  close(): Promise<void>;
}

export interface BackendOptions {
  /** The models that may fill each role, best first. A model that the user names is the only one. */
  choices: Record<Role, readonly Choice[]>;
  /** How long one call may take. */
  deadlineMs: number;
  env: Environment;
  report: Report;
}

/** What a worker is handed: one model for each role, whichever back end runs it. */
export interface Models {
  generator: Generator;
  embedder: Embedder;
  /** Whether both are loaded now, so that embedding costs no swap. Never throws. */
  sideBySide(): Promise<boolean>;
  /** The processor or GPU that answers, as far as the server tells. Never throws. */
  processor(): Promise<string>;
}

export interface ReadyToPlan extends Omit<Models, "embedder"> {
  embedder: Embedder | ModelFailure;
}

/** Finds, starts or installs the back ends, and gets their models ready. */
export interface ModelSource {
  /**
   * One attempt, which throws a `ModelFailure` that names the fix. Call it again to probe after an outage:
   * that is quick when nothing has changed, and restarts a server of our own that has died.
   */
  ready(signal: AbortSignal): Promise<Models>;
  /** As `ready`, but gives the embedder's failure in its place, since plans can be made without it. */
  readyToPlan(signal: AbortSignal): Promise<ReadyToPlan>;
  /** Stops a server that we started, within a second. */
  close(): Promise<void>;
}
