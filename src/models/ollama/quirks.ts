/** How a model differs from the rest on one release of Ollama. */
export interface Quirks {
  /** It cannot be told not to think: asked not to, it gives an empty answer. */
  alwaysThinks: boolean;
  /** What must go before raw text, where the server leaves out the model's first token. */
  rawPrefix: string;
  /** Why its answers may not fit their schema, and what to do. */
  schemaWarning?: string;
}

export interface ModelDetails {
  name: string;
  family?: string;
  format?: string;
  /** Whether it runs in Ollama's cloud. */
  remote: boolean;
}

export function isBefore(version: string, release: string): boolean {
  return version.localeCompare(release, "en", { numeric: true }) < 0;
}

export function quirksOf(model: ModelDetails, version: string): Quirks {
  return {
    alwaysThinks: model.family === "gptoss" || /^gpt-oss\b/.test(model.name),
    rawPrefix: model.family === "gemma4" && isBefore(version, "0.30") ? "<bos>" : "",
    schemaWarning: schemaWarningFor(model, version),
  };
}

function schemaWarningFor({ name, family, format, remote }: ModelDetails, version: string): string | undefined {
  if (remote || /[:-]cloud$/.test(name)) return "Ollama's cloud ignores schemas. Name a local model";
  if ((format === "safetensors" || /:.*mlx/.test(name)) && isBefore(version, "0.33")) {
    return "Ollama ignores schemas for MLX models before 0.33. Upgrade it, or name another tag";
  }
  if (family?.startsWith("qwen35") && isBefore(version, "0.31.2")) {
    return "Ollama ignores schemas in a chat with Qwen3.5 before 0.31.2. Upgrade it";
  }
  return undefined;
}
