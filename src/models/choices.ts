export const ROLES = ["generate", "embed"] as const;

export type Role = (typeof ROLES)[number];

/** Some embedders want a different prefix on what is searched and on what it is searched with. */
export type Purpose = "memory" | "question";

/** How the user names a role's model. */
export const FLAG: Record<Role, string> = { generate: "--model", embed: "--embed-model" };

/** Safetensors on Hugging Face, for Ollama to convert. */
export interface HubImport {
  repo: string;
  files: readonly string[];
  quantize?: string;
  template?: string;
}

/** A model that may fill a role. `src/config/models.ts` describes each key. */
export interface Choice {
  name: string;
  size_mb?: number;
  /** Absent for a model in Ollama's registry. */
  import?: HubImport;
  prefixes?: Record<Purpose, string>;
  lower_case?: boolean;
}

export interface CompatibleServer {
  url: string;
  model?: string;
  key_env?: string;
  revision?: string;
}

export interface RoleConfig {
  choices: readonly Choice[];
  server?: CompatibleServer;
}

export interface ModelsConfig extends Record<Role, RoleConfig> {
  deadline_ms: number;
}

const QUANTIZATION = /^(f16|q\d\w*)$/;

/** Ollama ignores case, and reads a missing tag as `latest`. */
function split(name: string): { family: string; tag: string } {
  const [, family = name, tag = "latest"] = /^(.*):([^:/]+)$/.exec(name) ?? [];
  return { family: family.toLowerCase(), tag: tag.toLowerCase() };
}

export function sameModel(one: string, other: string): boolean {
  const [a, b] = [split(one), split(other)];
  return a.family === b.family && a.tag === b.tag;
}

/** The choice for a model that the user named. Another tag of a listed model keeps what the list knows of it. */
export function choiceNamed(name: string, listed: readonly Choice[]): Choice {
  const exact = listed.find((choice) => sameModel(choice.name, name));
  if (exact) return exact;
  const { family, tag } = split(name);
  const sibling = listed.find((choice) => split(choice.name).family === family || choice.import?.repo === name);
  if (sibling?.import && QUANTIZATION.test(tag)) {
    return { ...sibling, name, import: { ...sibling.import, quantize: tag === "f16" ? undefined : tag } };
  }
  return { name, prefixes: sibling?.prefixes, lower_case: sibling?.lower_case };
}
