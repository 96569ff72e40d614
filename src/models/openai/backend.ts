import { z } from "zod";
import { type CompatibleServer, choiceNamed, type ModelsConfig, type Role } from "../choices.js";
import { ModelFailure } from "../failure.js";
import { compatibleAddress } from "../http/address.js";
import { Endpoint } from "../http/endpoint.js";
import { jsonOrNothing } from "../http/lenient.js";
import type { Backend, BackendOptions, Environment } from "../model.js";
import { compatibleEmbedder, compatibleGenerator, findServed, type Served } from "./api.js";
import { type Body, CompatibleClient } from "./client.js";

const BODY_VARIABLE: Record<Role, string> = { generate: "FIRSTLIGHT_GENERATE_BODY", embed: "FIRSTLIGHT_EMBED_BODY" };
const URL_VARIABLE: Record<Role, string> = { generate: "FIRSTLIGHT_GENERATE_URL", embed: "FIRSTLIGHT_EMBED_URL" };

/** A URL in the environment replaces the configured server whole, so that the configured key goes to no other. */
export function serverFor(role: Role, config: ModelsConfig, env: Environment): CompatibleServer | undefined {
  const url = env[URL_VARIABLE[role]]?.trim();
  return url ? { url } : config[role].server;
}

/** An OpenAI-compatible server, for one role. */
export function openCompatible(role: Role, server: CompatibleServer, options: BackendOptions): Backend {
  const { choices, deadlineMs, env, report } = options;
  let client: CompatibleClient | undefined;

  function find(signal: AbortSignal): Promise<Served> {
    const address = compatibleAddress(server.url, URL_VARIABLE[role], keyFor(server, env));
    const overrides = { ...server.body, ...bodyIn(env, BODY_VARIABLE[role]) };
    client ??= new CompatibleClient(new Endpoint(address, env), overrides, report);
    return findServed(client, role, server, deadlineMs, signal);
  }

  return {
    generator: async (signal) => compatibleGenerator(await find(signal)),
    async embedder(signal) {
      const served = await find(signal);
      return compatibleEmbedder(served, choiceNamed(served.pin.name, choices.embed));
    },
    sideBySide: async () => true,
    processor: async () => "unknown",
    close: async () => client?.endpoint.close(),
  };
}

function bodyIn(env: Environment, variable: string): Body {
  const body = z.record(z.string(), z.unknown()).safeParse(jsonOrNothing(env[variable]?.trim() || "{}")).data;
  if (body) return body;
  throw new ModelFailure(
    "bad request",
    `${variable} is not a JSON object`,
    'Write it like {"seed": null, "top_p": 0.9}.',
  );
}

function keyFor({ key_env }: CompatibleServer, env: Environment): string | undefined {
  const key = env[key_env ?? "FIRSTLIGHT_API_KEY"]?.trim();
  if (key || !key_env) return key;
  // The variable is not named, in case somebody wrote the key itself there.
  const cause = "the variable that key_env names in models.json is not set";
  throw new ModelFailure("bad key", cause, "Set it to the server's API key.");
}
