import { resolve } from "node:path";
import { openBuiltin } from "./builtin/backend.js";
import { type Choice, choiceNamed, isGgufFile, type ModelsConfig, ROLES, type Role } from "./choices.js";
import { abortable } from "./deadline.js";
import { type EngineOptions, engineFor } from "./engine.js";
import { ModelFailure } from "./failure.js";
import type { Backend, Environment, ModelSource, Progress, ReadyToPlan } from "./model.js";
import { type OllamaOptions, openOllama } from "./ollama/backend.js";
import { openCompatible, serverFor } from "./openai/backend.js";

export type { ModelsConfig, Progress };

export interface ModelOptions
  extends EngineOptions,
    Pick<OllamaOptions, "pull" | "confirm" | "newEngine" | "choosingContext" | "usualHost"> {
  config: ModelsConfig;
  /** All settings are read from this, and a program that we start gets it as its environment. */
  env: Environment;
  model?: string;
  embedModel?: string;
  /** Replaces the config's `deadline_ms`. It binds calls to a model, never `ready`. */
  deadlineMs?: number;
  /** Hears of installs, downloads and imports, and nothing on a warm start. */
  progress?: (event: Progress) => void;
}

/** Gives each role its back end. Nothing is started or fetched until `ready` is called. */
export function openModels(options: ModelOptions): ModelSource {
  const { generate, embed } = openBackends(options);
  const closing = new AbortController();
  let lastAttempt: Promise<unknown> = Promise.resolve();

  async function attempt(signal: AbortSignal): Promise<ReadyToPlan> {
    const generator = await generate.generator(signal);
    const embedder = await embed.embedder(signal).catch((error) => {
      if (error instanceof ModelFailure && !signal.aborted) return error;
      throw error;
    });
    return {
      generator,
      embedder,
      sideBySide: async () =>
        generate !== embed || embedder instanceof ModelFailure || generate.sideBySide([generator.pin, embedder.pin]),
      processor: () => generate.processor(generator.pin),
    };
  }

  const readyToPlan: ModelSource["readyToPlan"] = (signal) =>
    abortable([signal, closing.signal], undefined, (either) => {
      // One at a time, or two callers would each start a server.
      const mine = lastAttempt.then(() => attempt(either));
      lastAttempt = mine.catch(() => {});
      return mine;
    });

  return {
    readyToPlan,
    async ready(signal) {
      const { embedder, ...models } = await readyToPlan(signal);
      if (embedder instanceof ModelFailure) throw embedder;
      return { ...models, embedder };
    },
    async close() {
      closing.abort(new ModelFailure("unreachable", "Firstlight is stopping", "Start it again to go on."));
      await lastAttempt;
      await Promise.all([...new Set([generate, embed])].map((backend) => backend.close()));
    },
  };
}

function openBackends(options: ModelOptions): Record<Role, Backend> {
  const { config, env } = options;
  const names = { generate: options.model, embed: options.embedModel };
  const servers = { generate: serverFor("generate", config, env), embed: serverFor("embed", config, env) };
  const localRoles = ROLES.filter((role) => !servers[role]);
  const named: Partial<Record<Role, Choice>> = {};
  for (const role of localRoles) {
    const name = names[role];
    // A file's name is stored with the run, and a later command may be typed in another folder.
    if (name) named[role] = choiceNamed(isGgufFile(name) ? resolve(name) : name, config[role].choices);
  }
  const choicesFor = (role: Role): readonly Choice[] => (named[role] ? [named[role]] : config[role].choices);
  const shared = {
    ...options,
    choices: { generate: choicesFor("generate"), embed: choicesFor("embed") },
    deadlineMs: options.deadlineMs ?? config.deadline_ms,
    report: options.progress ?? ((): void => {}),
  };
  const ollamaRoles = localRoles.filter((role) => engineFor(role, named, options) === "ollama");
  const [builtin, ollama] = [openBuiltin(shared), openOllama(ollamaRoles, shared)];
  const backendFor = (role: Role): Backend => {
    const server = servers[role];
    if (server) return openCompatible(role, { ...server, model: names[role] ?? server.model }, shared);
    return ollamaRoles.includes(role) ? ollama : builtin;
  };
  return { generate: backendFor("generate"), embed: backendFor("embed") };
}
