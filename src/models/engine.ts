import { type Choice, isGgufFile, type Role } from "./choices.js";
import type { Environment } from "./model.js";

export const ENGINES = ["builtin", "ollama"] as const;

/** What runs a model that has no base URL. */
export type Engine = (typeof ENGINES)[number];

export interface EngineOptions {
  /** The engine that the user asked for. */
  engine?: Engine;
  /** The profile's engine, used where nothing else decides. */
  profileEngine?: Engine | null;
  env: Environment;
}

/** `named` holds the models that the user named, for the roles that have no base URL. */
export function engineFor(
  role: Role,
  named: Partial<Record<Role, Choice>>,
  { engine, profileEngine, env }: EngineOptions,
): Engine {
  if (engine && !ENGINES.includes(engine))
    throw new TypeError(`engine must be "builtin" or "ollama", not "${engine}".`);
  if (engine) return engine;
  if (isGgufFile(named[role]?.name)) return "builtin";
  // Whoever plans on Ollama recalls on it too, as they may have left the built-in engine out.
  if (env.OLLAMA_HOST?.trim() || onlyOllamaHas(named.generate) || onlyOllamaHas(named[role])) return "ollama";
  return profileEngine ?? "builtin";
}

function onlyOllamaHas(choice: Choice | undefined): boolean {
  return choice !== undefined && !choice.gguf && !choice.import && !isGgufFile(choice.name);
}
