import { z } from "zod";

const word = z.string().trim().min(1);

const repository = z.strictObject({
  repo: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/, 'expected "owner/name"')
    .describe("The Hugging Face repository."),
  revision: word.optional().describe("A commit, tag or branch. Absent takes the commit that main has at the download."),
});

const gguf = repository.extend({
  file: word.optional().describe("The file to take. Absent takes the one whose name ends in the model's tag."),
});

const safetensors = repository.extend({
  files: z.array(word).min(1).describe("The files that Ollama needs from it: weights, config and tokenizer."),
  quantize: word.optional().describe("What Ollama quantizes the weights to, such as q8_0. Absent keeps 16 bits."),
  template: z.string().min(1).optional().describe("The chat template, in Ollama's syntax."),
});

const choice = z.strictObject({
  name: word.describe("The model's name, as name:tag. It is the same on both engines."),
  size_mb: z.number().positive().optional().describe("The download's size, shown before anything is fetched."),
  gguf: gguf.optional().describe("Where a ready-made GGUF is. With neither this nor import, Ollama pulls the name."),
  import: safetensors.optional().describe("Safetensors for Ollama to convert, where no ready-made GGUF can be had."),
});

const generateChoice = choice.extend({
  pre_tokenizer: word
    .optional()
    .describe("llama.cpp's name for how the model splits text into words, in place of the one in its GGUF file."),
  adapter: word
    .optional()
    .describe("A LoRA adapter that was trained on Firstlight's scenes: a shipped one, or a file in this folder."),
});

const embedChoice = choice.extend({
  prefixes: z
    .strictObject({
      memory: z.string().describe("Put before each text that is searched."),
      question: z.string().describe("Put before each text that is searched with."),
    })
    .optional()
    .describe("The task prefixes that the model was trained with. No server adds them."),
  lower_case: z.boolean().optional().describe("Lower-case each text, for an uncased model whose server does not."),
});

const server = z
  .strictObject({
    url: z.url({ protocol: /^https?$/ }).describe("The base URL, such as http://localhost:8080/v1."),
    model: word.optional().describe("The model's id. It may be left out if the server lists exactly one."),
    key_env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not the key itself")
      .optional()
      .describe("The environment variable that holds the API key. Absent reads FIRSTLIGHT_API_KEY."),
    body: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("Keys to add to each request's body. A null removes a key."),
    revision: word.optional().describe("Any text, changed whenever the weights behind the id change."),
  })
  .optional()
  .describe("An OpenAI-compatible server to use for this role instead of an engine.");

const ORDER =
  "Models, best first. The built-in engine takes the first that can be had, and Ollama the first that it has.";

/** configs/models.json */
export const modelsFile = z.strictObject({
  deadline_ms: z
    .int()
    .min(1)
    .max(86_400_000)
    .describe("How long one call may take, in milliseconds, loading the model included."),
  generate: z
    .strictObject({ choices: z.array(generateChoice).min(1).describe(ORDER), server })
    .describe("The model that writes plans."),
  embed: z
    .strictObject({ choices: z.array(embedChoice).min(1).describe(ORDER), server })
    .describe("The model that turns memories into vectors."),
});

export type ModelsFile = z.infer<typeof modelsFile>;
