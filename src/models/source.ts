import { compatibleAddress } from "./address.js";
import { type CompatibleServer, choiceNamed, type ModelsConfig, type Role } from "./choices.js";
import { compatibleEmbedder, compatibleGenerator, findServed, type Served } from "./compatible.js";
import { within } from "./deadline.js";
import { Endpoint } from "./endpoint.js";
import { ModelFailure } from "./failure.js";
import { type Found, OllamaLocator } from "./locate.js";
import type { ModelSource, Models } from "./model.js";
import { allLoaded, ollamaEmbedder, ollamaGenerator, processorOf } from "./ollama.js";
import type { Progress } from "./progress.js";
import { createSupply, type Need, type Supplied } from "./supply.js";

export type { ModelsConfig, Progress };

export interface ModelOptions {
  config: ModelsConfig;
  /** All settings are read from this, and a program that we start gets it as its environment. */
  env: Record<string, string | undefined>;
  model?: string;
  embedModel?: string;
  /** Download to a server that we did not start without asking. */
  pull?: boolean;
  /** Replaces the config's `deadline_ms`. It binds calls to a model, never `ready`. */
  deadlineMs?: number;
  confirm?: (question: string) => Promise<boolean>;
  /** Hears of installs, downloads and imports, and nothing on a warm start. */
  progress?: (event: Progress) => void;
  /** An Ollama that we start gets OLLAMA_NEW_ENGINE=1, unless the environment says otherwise. */
  newEngine?: boolean;
  /** Where to look for a running Ollama when OLLAMA_HOST is not set. */
  usualHost?: string;
}

const ROLES = ["generate", "embed"] as const;
const URL_VARIABLE: Record<Role, string> = { generate: "FIRSTLIGHT_GENERATE_URL", embed: "FIRSTLIGHT_EMBED_URL" };

/** A role's model, on whichever kind of server has it. */
type Place = ({ kind: "compatible" } & Served) | ({ kind: "ollama"; endpoint: Endpoint } & Supplied);

/** Does nothing until `ready` is called. */
export function openModels(options: ModelOptions): ModelSource {
  const { config, env, pull, confirm, progress: report = () => {} } = options;
  const named: Record<Role, string | undefined> = { generate: options.model, embed: options.embedModel };
  const serverEnv = options.newEngine ? { OLLAMA_NEW_ENGINE: "1", ...env } : env;
  const locator = new OllamaLocator(serverEnv, options.usualHost ?? "127.0.0.1:11434", report);
  const supply = createSupply({ mirror: env.HF_ENDPOINT, pull, confirm, report });
  const endpoints: Partial<Record<Role, Endpoint>> = {};
  const closing = new AbortController();
  let lastAttempt: Promise<unknown> = Promise.resolve();

  /** A URL in the environment replaces the configured server whole, so that its key goes to no other. */
  function serverFor(role: Role): CompatibleServer | undefined {
    const url = env[URL_VARIABLE[role]]?.trim();
    return url ? { url } : config[role].server;
  }

  function needOf(role: Role): Need {
    const [name, { choices }] = [named[role], config[role]];
    return { role, choices: name ? [choiceNamed(name, choices)] : choices };
  }

  async function findOllama(signal: AbortSignal): Promise<Found> {
    const found = await locator.find(signal);
    const needs = ROLES.filter((role) => !serverFor(role)).map(needOf);
    await within([signal], undefined, () => supply.permit(found, needs));
    return found;
  }

  async function attempt(signal: AbortSignal): Promise<Models> {
    let ollama: Found | undefined;
    async function place(role: Role): Promise<Place> {
      const server = serverFor(role);
      if (server) {
        endpoints[role] ??= new Endpoint(compatibleAddress(server.url, URL_VARIABLE[role], keyFor(server, env)));
        const wanted = { model: named[role] ?? server.model, revision: server.revision };
        return { kind: "compatible", ...(await findServed(endpoints[role], role, wanted, signal)) };
      }
      ollama ??= await findOllama(signal);
      return { kind: "ollama", endpoint: ollama.endpoint, ...(await supply.obtain(ollama, needOf(role), signal)) };
    }
    return modelsAt(await place("generate"), await place("embed"), config, options.deadlineMs ?? config.deadline_ms);
  }

  return {
    ready: (signal) =>
      within([signal, closing.signal], undefined, (either) => {
        // One at a time, or two callers would each start a server.
        const mine = lastAttempt.then(() => attempt(either));
        lastAttempt = mine.catch(() => {});
        return mine;
      }),
    async close() {
      closing.abort(new ModelFailure("unreachable", "Firstlight is stopping", "Start it again to go on."));
      await lastAttempt;
      await Promise.all([locator.close(), ...Object.values(endpoints).map((endpoint) => endpoint.close())]);
    },
  };
}

function keyFor({ key_env }: CompatibleServer, env: ModelOptions["env"]): string | undefined {
  const key = env[key_env ?? "FIRSTLIGHT_API_KEY"]?.trim();
  if (key || !key_env) return key;
  // Unnamed, in case somebody wrote the key itself there.
  const cause = "the variable that key_env names in models.json is not set";
  throw new ModelFailure("bad request", cause, "Set it to the server's API key.");
}

function modelsAt(generate: Place, embed: Place, config: ModelsConfig, deadlineMs: number): Models {
  const shareOllama = generate.kind === "ollama" && embed.kind === "ollama";
  return {
    generator:
      generate.kind === "ollama"
        ? ollamaGenerator(generate.endpoint, generate.pin, deadlineMs)
        : compatibleGenerator(generate, deadlineMs),
    embedder:
      embed.kind === "ollama"
        ? ollamaEmbedder(embed.endpoint, embed.pin, embed.choice, deadlineMs)
        : compatibleEmbedder(embed, choiceNamed(embed.pin.name, config.embed.choices), deadlineMs),
    sideBySide: async () => !shareOllama || allLoaded(generate.endpoint, [generate.pin, embed.pin]),
    processor: async () => (generate.kind === "ollama" ? processorOf(generate.endpoint, generate.pin) : "unknown"),
  };
}
