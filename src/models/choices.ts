export const ROLES = ["generate", "embed"] as const;

export type Role = (typeof ROLES)[number];

/** Some embedders want a different prefix on what is searched and on what it is searched with. */
export type Purpose = "memory" | "question";

/** How the user names a role's model. */
export const FLAG: Record<Role, string> = { generate: "--model", embed: "--embed-model" };

/** A repository on Hugging Face. */
export interface HubRevision {
  repo: string;
  revision?: string;
}

/** Ready-made GGUFs. Without `file`, the one whose name ends in the choice's tag is taken. */
export interface HubGguf extends HubRevision {
  file?: string;
}

/** Safetensors, for Ollama to convert. */
export interface HubImport extends HubRevision {
  files: readonly string[];
  quantize?: string;
  template?: string;
}

/** A model that may fill a role. `src/config/models.ts` describes each key. */
export interface Choice {
  name: string;
  size_mb?: number;
  /** A choice with neither of these is in Ollama's registry. */
  gguf?: HubGguf;
  import?: HubImport;
  adapter?: string;
  pre_tokenizer?: string;
  prefixes?: Record<Purpose, string>;
  lower_case?: boolean;
}

export interface CompatibleServer {
  url: string;
  model?: string;
  key_env?: string;
  body?: Record<string, unknown>;
  revision?: string;
}

export interface RoleConfig {
  choices: readonly Choice[];
  server?: CompatibleServer;
}

export interface ModelsConfig extends Record<Role, RoleConfig> {
  deadline_ms: number;
}

const QUANTIZATION = /^(f16|i?q\d\w*)$/;
/** All that Ollama 0.24 can make from safetensors. */
const CONVERTIBLE = ["f16", "q8_0", "q4_k_m", "q4_k_s"];

/** Ollama ignores case, and reads a missing tag as `latest`. */
function split(name: string): { family: string; tag: string } {
  const [, family = name, tag = "latest"] = /^(.*):([^:/]+)$/.exec(name) ?? [];
  return { family: family.toLowerCase(), tag: tag.toLowerCase() };
}

export function sameModel(one: string, other: string): boolean {
  const [a, b] = [split(one), split(other)];
  return a.family === b.family && a.tag === b.tag;
}

export function tagOf(name: string): string {
  return split(name).tag;
}

/** Ollama's name for a file on the hub can end in .gguf too. */
export function isGgufFile(name = ""): boolean {
  return /\.gguf$/i.test(name) && !/^(hf|huggingface)\.co\//i.test(name);
}

/** The choice for a model that the user named. Another tag of a listed model keeps what the list knows of it. */
export function choiceNamed(name: string, listed: readonly Choice[]): Choice {
  const exact = listed.find((choice) => sameModel(choice.name, name));
  if (exact) return exact;
  const { family, tag } = split(name);
  const siblings = listed.filter((choice) => split(choice.name).family === family || choice.import?.repo === name);
  const known: Partial<Choice> = Object.assign({}, ...siblings.toReversed());
  const { gguf, import: safetensors, adapter, pre_tokenizer, prefixes, lower_case } = known;
  return {
    name,
    adapter,
    pre_tokenizer,
    prefixes,
    lower_case,
    ...(gguf && QUANTIZATION.test(tag) && { gguf: { ...gguf, file: undefined } }),
    ...(safetensors &&
      CONVERTIBLE.includes(tag) && { import: { ...safetensors, quantize: tag === "f16" ? undefined : tag } }),
  };
}
