import { expect, it } from "vitest";
import { choiceNamed } from "../../src/models/choices.js";
import { type Engine, type EngineOptions, engineFor } from "../../src/models/engine.js";
import { config, NOMIC, SMOL } from "./rig.js";

type Asked = Partial<EngineOptions> & { model?: string; embedModel?: string };

function engines({ model, embedModel, ...options }: Asked): string {
  const named = {
    generate: model ? choiceNamed(model, config.generate.choices) : undefined,
    embed: embedModel ? choiceNamed(embedModel, config.embed.choices) : undefined,
  };
  return (["generate", "embed"] as const).map((role) => engineFor(role, named, { env: {}, ...options })).join(" ");
}

const env = { OLLAMA_HOST: "box" };

it.each<[Asked, string]>([
  [{}, "builtin builtin"],
  [{ env: { OLLAMA_HOST: " " } }, "builtin builtin"],
  [{ model: SMOL }, "builtin builtin"],
  [{ model: "SmolLM2-1.7B-Instruct:Q5_K_M" }, "builtin builtin"],
  [{ model: "C:\\models\\Mine.GGUF" }, "builtin builtin"],
  [{ env }, "ollama ollama"],
  [{ env, model: SMOL }, "ollama ollama"],
  [{ engine: "ollama" }, "ollama ollama"],
  [{ model: "llama3.2:3b" }, "ollama ollama"],
  [{ model: "hf.co/some/repo:file.gguf" }, "ollama ollama"],
  [{ embedModel: NOMIC }, "builtin ollama"],
  [{ env, model: "mine.gguf" }, "builtin ollama"],
  [{ env, engine: "builtin", model: "llama3.2:3b" }, "builtin builtin"],
  [{ profileEngine: "ollama" }, "ollama ollama"],
  [{ profileEngine: "ollama", engine: "builtin" }, "builtin builtin"],
  [{ profileEngine: "builtin", env }, "ollama ollama"],
])("runs %j on: %s", (asked, expected) => {
  expect(engines(asked)).toBe(expected);
});

it("refuses an engine that does not exist", () => {
  expect(() => engines({ engine: "olama" as Engine })).toThrow('not "olama"');
});
