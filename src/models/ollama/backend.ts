import { FLAG, isGgufFile, type Role } from "../choices.js";
import { ModelFailure } from "../failure.js";
import type { Endpoint } from "../http/endpoint.js";
import type { Backend, BackendOptions, Pin } from "../model.js";
import { adapt } from "./adapt.js";
import { type Adapted, allLoaded, ollamaEmbedder, ollamaGenerator, processorOf } from "./api.js";
import { OllamaLocator } from "./locate.js";
import { createSupply, type Supplied, type SupplyOptions } from "./supply.js";

export interface OllamaOptions extends BackendOptions, SupplyOptions {
  /** An Ollama that we start gets OLLAMA_NEW_ENGINE=1, unless the environment says otherwise or it is to run an adapter. */
  newEngine?: boolean;
  /** The profile's context, if it chooses its plans. One that writes them out has no use for an adapter. */
  choosingContext?: number;
  /** Where to look for a running Ollama when OLLAMA_HOST is not set. */
  usualHost?: string;
}

/** Ollama, found or started on first use. It is told all its `roles`, so that the user is asked only once to download. */
export function openOllama(roles: readonly Role[], options: OllamaOptions): Backend {
  const { choices, deadlineMs, report, choosingContext: context } = options;
  const adapting = context !== undefined && roles.includes("generate") && choices.generate[0]?.adapter !== undefined;
  const env = options.newEngine && !adapting ? { OLLAMA_NEW_ENGINE: "1", ...options.env } : options.env;
  const locator = new OllamaLocator(env, options.usualHost ?? "127.0.0.1:11434", report);
  const supply = createSupply(options);
  let lastWarning: string | undefined;
  let lastUsed: Endpoint | undefined;
  /** What became of the adapter on the weights of this digest. */
  let tried: { digest: string; adapted?: Adapted } | undefined;
  /** The name under which a model is loaded. */
  const running = (pin: Pin): Pin => ({
    ...pin,
    name: (tried?.digest === pin.digest && tried.adapted?.name) || pin.name,
  });

  async function obtain(role: Role, signal: AbortSignal): Promise<Supplied & { endpoint: Endpoint }> {
    if (isGgufFile(choices[role][0]?.name)) {
      throw new ModelFailure(
        "bad request",
        `${FLAG[role]} names a file, which Ollama cannot open`,
        "Use --engine builtin.",
      );
    }
    const server = await locator.find(signal);
    lastUsed = server.endpoint;
    const needs = roles.map((each) => ({ role: each, choices: choices[each] }));
    await supply.permit(server, needs, role, signal);
    return { endpoint: server.endpoint, ...(await supply.obtain(server, { role, choices: choices[role] }, signal)) };
  }

  return {
    async generator(signal) {
      const { endpoint, ...model } = await obtain("generate", signal);
      const warning = model.quirks.schemaWarning;
      if (warning && warning !== lastWarning)
        report({ task: `answers from ${model.pin.name} may be refused: ${warning}` });
      lastWarning = warning;
      const { digest } = model.pin;
      // An adapted model is made afresh each time, since somebody may have removed it.
      if (context !== undefined && (tried?.digest !== digest || tried.adapted))
        tried = { digest, adapted: await adapt(endpoint, model, { deadlineMs, context, report, signal }) };
      return ollamaGenerator(endpoint, model, deadlineMs, tried?.adapted);
    },
    async embedder(signal) {
      const { endpoint, pin, choice } = await obtain("embed", signal);
      return ollamaEmbedder(endpoint, pin, choice, deadlineMs);
    },
    sideBySide: async (pins) => lastUsed !== undefined && allLoaded(lastUsed, pins.map(running)),
    processor: async (pin) => (lastUsed ? processorOf(lastUsed, running(pin)) : "unknown"),
    close: () => locator.close(),
  };
}
