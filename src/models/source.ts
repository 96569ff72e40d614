import { choiceNamed, type ModelsConfig, ROLES, type Role } from "./choices.js";
import { abortable } from "./deadline.js";
import { ModelFailure } from "./failure.js";
import type { Backend, Environment, ModelSource, Models, Progress } from "./model.js";
import { type OllamaOptions, openOllama } from "./ollama/backend.js";
import { openCompatible, serverFor } from "./openai/backend.js";

export type { ModelsConfig, Progress };

export interface ModelOptions extends Pick<OllamaOptions, "pull" | "confirm" | "newEngine" | "usualHost"> {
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

  async function attempt(signal: AbortSignal): Promise<Models> {
    const generator = await generate.generator(signal);
    const embedder = await embed.embedder(signal);
    return {
      generator,
      embedder,
      sideBySide: async () => generate !== embed || generate.sideBySide([generator.pin, embedder.pin]),
      processor: () => generate.processor(generator.pin),
    };
  }

  return {
    ready: (signal) =>
      abortable([signal, closing.signal], undefined, (either) => {
        // One at a time, or two callers would each start a server.
        const mine = lastAttempt.then(() => attempt(either));
        lastAttempt = mine.catch(() => {});
        return mine;
      }),
    async close() {
      closing.abort(new ModelFailure("unreachable", "Firstlight is stopping", "Start it again to go on."));
      await lastAttempt;
      await Promise.all([...new Set([generate, embed])].map((backend) => backend.close()));
    },
  };
}

function openBackends(options: ModelOptions): Record<Role, Backend> {
  const { config, env, model, embedModel } = options;
  const named = { generate: model, embed: embedModel };
  const shared = {
    ...options,
    choices: {
      generate: model ? [choiceNamed(model, config.generate.choices)] : config.generate.choices,
      embed: embedModel ? [choiceNamed(embedModel, config.embed.choices)] : config.embed.choices,
    },
    deadlineMs: options.deadlineMs ?? config.deadline_ms,
    report: options.progress ?? ((): void => {}),
  };
  const ollama = openOllama(
    ROLES.filter((role) => !serverFor(role, config, env)),
    shared,
  );
  const backendFor = (role: Role): Backend => {
    const server = serverFor(role, config, env);
    return server ? openCompatible(role, { ...server, model: named[role] ?? server.model }, shared) : ollama;
  };
  return { generate: backendFor("generate"), embed: backendFor("embed") };
}
