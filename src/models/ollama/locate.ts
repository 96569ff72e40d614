import { ModelFailure } from "../failure.js";
import { ollamaAddress } from "../http/address.js";
import { Endpoint } from "../http/endpoint.js";
import type { Environment, Report } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";
import { ownStore } from "../weights/ollama-store.js";
import { RecentFailures } from "../weights/recent-failures.js";
import { type Installed, listInstalled } from "./api.js";
import { installHint, onPath, ownOllama } from "./install.js";
import { type Started, startOllama } from "./start.js";

export interface Found {
  endpoint: Endpoint;
  version: string;
  installed: Installed[];
  /** Whether we started it, and so may put models on it without asking. */
  ours: boolean;
}

/** Finds an Ollama: the one in OLLAMA_HOST, or else the usual one, or else one that it starts and owns. */
export class OllamaLocator {
  readonly #failures = new RecentFailures();
  #theirs: Endpoint | undefined;
  #ours: Started | undefined;

  constructor(
    readonly env: Environment,
    readonly usualHost: string,
    readonly report: Report,
  ) {}

  async find(signal: AbortSignal): Promise<Found> {
    const look = async (endpoint: Endpoint, ours: boolean): Promise<Found> => {
      return { endpoint, ours, ...(await listInstalled(endpoint, signal)) };
    };
    const named = this.env.OLLAMA_HOST?.trim();
    this.#theirs ??= new Endpoint(ollamaAddress(named || this.usualHost, this.env.OLLAMA_API_KEY?.trim()), this.env);
    if (named) return look(this.#theirs, false);

    const known = this.#ours ? look(this.#ours.endpoint, true) : look(this.#theirs, false);
    const found = await known.catch(() => signal.throwIfAborted());
    if (found) return found;

    await this.#ours?.stop();
    this.#ours = undefined;
    this.#ours = await this.#start(signal).catch((error) => {
      if (signal.aborted || error instanceof ModelFailure) throw error;
      const fix = "Set FIRSTLIGHT_CACHE to a folder that you can write to.";
      throw new ModelFailure("unreachable", `Ollama could not be started (${oneLine(reasonOf(error))})`, fix);
    });
    return look(this.#ours.endpoint, true);
  }

  async close(): Promise<void> {
    await Promise.all([this.#theirs?.close(), this.#ours?.stop()]);
  }

  async #start(signal: AbortSignal): Promise<Started> {
    const { env, report } = this;
    const usersOwn = await onPath("ollama", env);
    if (usersOwn) return startOllama(usersOwn, env, signal);

    const program = await this.#failures.attempt("Ollama", signal, () => ownOllama({ env, report, signal }));
    if (program) return startOllama(program, { ...env, OLLAMA_MODELS: ownStore(env) }, signal);
    const reason = this.#failures.reason("Ollama");
    const why = reason ? `installing one failed (${reason})` : "none is installed";
    const cause = `no Ollama answers at ${this.#theirs?.url}, and ${why}`;
    throw new ModelFailure("unreachable", cause, installHint(process.platform));
  }
}
