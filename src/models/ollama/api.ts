import { hash } from "node:crypto";
import { Ollama } from "ollama";
import { z } from "zod";
import { type Choice, sameModel } from "../choices.js";
import { checkedEmbedder } from "../embedder.js";
import type { Endpoint, Limits } from "../http/endpoint.js";
import { duration, optionalText, tokens } from "../http/lenient.js";
import type { Embedder, Generator, Pin } from "../model.js";
import { oneLine } from "../one-line.js";
import { messagesOf, type Question, rawTextOf, stopsOf } from "../question.js";

/** Ollama's own five minutes would unload the model during any pause, and lose its prompt cache. */
const KEEP_ALIVE = "2h";

const ms = duration.transform((nanoseconds) => nanoseconds / 1e6);

const versionReply = z.object({ version: z.string() });

const tagsReply = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        digest: z.string(),
        details: z.object({ family: optionalText, quantization_level: optionalText }).nullish(),
      }),
    )
    .nullable(),
});

const psReply = z.object({
  models: z.array(z.object({ name: z.string(), size: z.number().catch(0), size_vram: z.number().catch(0) })),
});

const answerReply = z
  .object({
    message: z.object({ content: z.string().optional(), thinking: optionalText }).optional(),
    // These two stand for the message when the prompt was raw.
    response: z.string().optional(),
    thinking: optionalText,
    done: z.boolean().optional(),
    done_reason: optionalText,
    prompt_eval_count: tokens,
    eval_count: tokens,
    load_duration: ms,
    prompt_eval_duration: ms,
    eval_duration: ms,
  })
  .refine((reply) => (reply.message ?? reply.response ?? reply.done) !== undefined, { path: ["message"] });

const embedReply = z.object({ embeddings: z.array(z.array(z.number())), load_duration: ms });

export interface Installed {
  pin: Pin;
  /** A guess from its name and family, good only for hints. */
  embeds: boolean;
}

/** The client takes no signal for an unstreamed call, so each call gets a client whose fetch holds its limits. */
export function askOllama<T>(
  endpoint: Endpoint,
  shape: z.ZodType<T>,
  limits: Limits,
  call: (client: Ollama) => Promise<unknown>,
): Promise<T> {
  return endpoint.ask(shape, limits, (fetch) => call(new Ollama({ host: endpoint.url, fetch })));
}

/** The models that a server has. It doubles as the test of whether an Ollama is there. */
export async function listInstalled(endpoint: Endpoint, signal: AbortSignal): Promise<Installed[]> {
  const [{ version }, { models }] = await Promise.all([
    askOllama(endpoint, versionReply, endpoint.probe(signal), (client) => client.version()),
    askOllama(endpoint, tagsReply, endpoint.probe(signal), (client) => client.list()),
  ]).catch((error) => {
    if (error?.failure !== "model missing") throw error;
    const fix = "Correct OLLAMA_HOST, or give an OpenAI-compatible server as FIRSTLIGHT_GENERATE_URL.";
    throw endpoint.failure("unreachable", "answers, but not as Ollama does", fix);
  });
  return (models ?? []).map(({ name, digest, details }) => ({
    pin: {
      name: oneLine(name),
      // Proxies that imitate Ollama make up digests of other forms.
      digest: /[0-9a-f]{64}$/.exec(digest)?.[0] ?? hash("sha256", `${name}\n${digest}`),
      quantization: details?.quantization_level ? oneLine(details.quantization_level) : null,
      server: `ollama ${oneLine(version)}`,
    },
    embeds: /embed|bert|minilm/i.test(`${name} ${details?.family}`),
  }));
}

export function ollamaGenerator(endpoint: Endpoint, pin: Pin, deadlineMs: number): Generator {
  return {
    pin,
    async generate(question, signal) {
      const reply = await askOllama(endpoint, answerReply, endpoint.call(signal, deadlineMs), (client) =>
        send(client, pin.name, question),
      );
      return {
        text: reply.message?.content ?? reply.response ?? "",
        thinking: reply.message?.thinking ?? reply.thinking ?? null,
        tokensIn: reply.prompt_eval_count,
        tokensOut: reply.eval_count,
        // Ollama gives up on a model that repeats itself with a 200 that is not done.
        stop: reply.done === false ? "aborted" : oneLine(reply.done_reason ?? "stop"),
        spent: { load: reply.load_duration, prompt: reply.prompt_eval_duration, output: reply.eval_duration },
      };
    },
  };
}

function send(client: Ollama, model: string, question: Question): Promise<unknown> {
  const stops = stopsOf(question);
  const request = {
    model,
    format: question.schema,
    think: question.thinking > 0,
    stream: false as const,
    // Without both of these, a prompt that is too long silently loses its front.
    truncate: false,
    shift: false,
    keep_alive: KEEP_ALIVE,
    options: {
      num_predict: question.limit + question.thinking,
      num_ctx: question.context,
      temperature: question.temperature,
      seed: question.seed,
      repeat_penalty: question.repeatPenalty,
      // An empty list would replace the model's own.
      stop: stops.length > 0 ? [...stops] : undefined,
    },
  };
  return question.raw
    ? client.generate({ ...request, raw: true, prompt: rawTextOf(question) })
    : client.chat({ ...request, messages: messagesOf(question) });
}

export function ollamaEmbedder(endpoint: Endpoint, pin: Pin, choice: Choice, deadlineMs: number): Embedder {
  return checkedEmbedder(pin, choice, async (input, signal) => {
    const reply = await askOllama(endpoint, embedReply, endpoint.call(signal, deadlineMs), (client) =>
      client.embed({ model: pin.name, input, keep_alive: KEEP_ALIVE }),
    );
    return { rows: reply.embeddings, loadMs: reply.load_duration };
  });
}

async function loaded(endpoint: Endpoint): Promise<z.infer<typeof psReply>["models"]> {
  const limits = endpoint.probe(new AbortController().signal);
  const reply = await askOllama(endpoint, psReply, limits, (client) => client.ps()).catch(() => undefined);
  return reply?.models ?? [];
}

export async function allLoaded(endpoint: Endpoint, pins: readonly Pin[]): Promise<boolean> {
  const models = await loaded(endpoint);
  return pins.every((pin) => models.some(({ name }) => sameModel(name, pin.name)));
}

/** Ollama tells only how much of a loaded model is in video memory. If ours is swapped out, another stands for it. */
export async function processorOf(endpoint: Endpoint, pin: Pin): Promise<string> {
  const models = await loaded(endpoint);
  const model = models.find(({ name }) => sameModel(name, pin.name)) ?? models[0];
  if (!model) return "unknown";
  if (model.size_vram <= 0) return "CPU";
  if (model.size_vram >= model.size) return "GPU";
  return `${Math.round((100 * model.size_vram) / model.size)}% GPU, the rest CPU`;
}
