import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { ollamaAddress } from "./address.js";
import { Endpoint } from "./endpoint.js";
import { ModelFailure } from "./failure.js";
import { type Environment, findConda, inPrefix, installHint, installOllama, onPath } from "./install.js";
import { type Installed, survey } from "./ollama.js";
import { oneLine, reasonOf } from "./one-line.js";
import type { Report } from "./progress.js";
import { isRecent, type Setback } from "./setback.js";
import { type Started, startOllama } from "./start.js";

export interface Found {
  endpoint: Endpoint;
  installed: Installed[];
  /** Whether we started it, and so may put models on it without asking. */
  ours: boolean;
}

export function cacheDirectory(env: Environment): string {
  return resolve(env.FIRSTLIGHT_CACHE || envPaths("firstlight", { suffix: "" }).cache);
}

/** Comes by an Ollama: the one in OLLAMA_HOST, or else the usual one, or else one that it starts and owns. */
export class OllamaLocator {
  readonly #cache: string;
  #theirs: Endpoint | undefined;
  #ours: Started | undefined;
  #failedInstall: Setback | undefined;

  constructor(
    readonly env: Environment,
    readonly usualHost: string,
    readonly report: Report,
  ) {
    this.#cache = cacheDirectory(env);
  }

  async find(signal: AbortSignal): Promise<Found> {
    const look = async (endpoint: Endpoint, ours: boolean): Promise<Found> => {
      return { endpoint, ours, installed: await survey(endpoint, signal) };
    };
    const named = this.env.OLLAMA_HOST?.trim();
    this.#theirs ??= new Endpoint(ollamaAddress(named || this.usualHost));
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
    const logFile = join(this.#cache, "ollama.log");
    const usersOwn = await onPath("ollama", this.env);
    if (usersOwn) return startOllama(usersOwn, { env: this.env, logFile, signal });

    const prefix = join(this.#cache, "ollama");
    const program = (await inPrefix(prefix)) ?? (await this.#install(prefix, signal));
    const env = { ...this.env, OLLAMA_MODELS: this.env.OLLAMA_MODELS || join(this.#cache, "models") };
    return startOllama(program, { env, logFile, signal });
  }

  async #install(prefix: string, signal: AbortSignal): Promise<string> {
    const conda = await findConda(this.env);
    if (conda && !isRecent(this.#failedInstall)) {
      try {
        return await installOllama(conda, prefix, { env: this.env, report: this.report, signal });
      } catch (error) {
        signal.throwIfAborted();
        this.#failedInstall = { reason: oneLine(reasonOf(error)), at: Date.now() };
      }
    }
    const why = this.#failedInstall ? `installing one failed (${this.#failedInstall.reason})` : "none is installed";
    const cause = `no Ollama answers at ${this.#theirs?.url}, and ${why}`;
    throw new ModelFailure("unreachable", cause, installHint(process.platform));
  }
}
