import { hash } from "node:crypto";
import { Ollama } from "ollama";
import { z } from "zod";
import { type Choice, sameModel } from "../choices.js";
import { checkedEmbedder } from "../embedder.js";
import { OLLAMA_CLOUD } from "../http/address.js";
import type { Endpoint, Limits } from "../http/endpoint.js";
import { duration, optionalText, textAndThinking, tokens } from "../http/lenient.js";
import type { Answer, Embedder, Generator, Pin } from "../model.js";
import { oneLine } from "../one-line.js";
import { messagesOf, type Question, stopsOf } from "../question.js";
import { type Quirks, quirksOf } from "./quirks.js";
import { boundOf, forcing, logProbs, TOP_LOGPROBS } from "./score.js";
import { type NextTokens, wordScorer } from "./score-words.js";

/** Ollama's own five minutes would unload the model during any pause, and lose its prompt cache. */
const KEEP_ALIVE = "2h";

/** Tokens allowed to a model that cannot be told not to think. */
const LEAST_THINKING = 1024;
/** A job waits to hear which models are loaded, so a slow answer counts as none. */
const LOADED_MS = 1800;

const ms = duration.transform((nanoseconds) => nanoseconds / 1e6);

const versionReply = z.object({ version: z.string() });

const tagsReply = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        digest: z.string(),
        remote_host: optionalText,
        details: z.object({ family: optionalText, format: optionalText, quantization_level: optionalText }).nullish(),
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
    logprobs: logProbs.optional().catch(undefined),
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
  quirks: Quirks;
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
export async function listInstalled(
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<{ version: string; installed: Installed[] }> {
  const [{ version }, { models }] = await Promise.all([
    askOllama(endpoint, versionReply, endpoint.probe(signal), (client) => client.version()),
    askOllama(endpoint, tagsReply, endpoint.probe(signal), (client) => client.list()),
  ]).catch((error) => {
    if (error?.failure !== "model missing") throw error;
    const fix = "Correct OLLAMA_HOST, or give an OpenAI-compatible server as FIRSTLIGHT_GENERATE_URL.";
    throw endpoint.failure("unreachable", "answers, but not as Ollama does", fix);
  });
  const installed = (models ?? []).map(({ name, digest, details, remote_host }) => ({
    pin: {
      name: oneLine(name),
      // Proxies that imitate Ollama make up digests of other forms.
      digest: /[0-9a-f]{64}$/.exec(digest)?.[0] ?? hash("sha256", `${name}\n${digest}`),
      quantization: details?.quantization_level ? oneLine(details.quantization_level) : null,
      server: `ollama ${oneLine(version)}`,
    },
    embeds: /embed|bert|minilm/i.test(`${name} ${details?.family}`),
    quirks: quirksOf({ ...details, name, remote: remote_host !== undefined || endpoint.url === OLLAMA_CLOUD }, version),
  }));
  return { version, installed };
}

const WITH_LOGPROBS = { logprobs: true, top_logprobs: TOP_LOGPROBS };

/** A second model on the server: the same weights, under an adapter. */
export interface Adapted {
  name: string;
  /** The adapter's. */
  sha256: string;
}

export function ollamaGenerator(
  endpoint: Endpoint,
  { pin, quirks }: Installed,
  deadlineMs: number,
  adapted?: Adapted,
): Generator {
  const ask = (question: Question, signal: AbortSignal, extra?: object): Promise<z.infer<typeof answerReply>> =>
    askOllama(endpoint, answerReply, endpoint.call(signal, deadlineMs), (client) =>
      send(client, (question.raw && adapted?.name) || pin.name, question, quirks, extra),
    );
  const generate: Generator["generate"] = async (question, signal) => answerTo(question, await ask(question, signal));
  const nextTokens: NextTokens = async (question, signal) => {
    const reply = await ask({ ...question, temperature: 0, thinking: 0 }, signal, WITH_LOGPROBS);
    return { ...answerTo(question, reply), likeliest: reply.logprobs?.[0]?.top_logprobs ?? [] };
  };
  if (adapted) return { pin, adapter: adapted.sha256, generate, score: wordScorer(nextTokens) };
  return {
    pin,
    generate,
    async score(scoring, signal) {
      const question = forcing(scoring);
      const reply = await ask(question, signal, WITH_LOGPROBS);
      const { text, ...costs } = answerTo(question, reply);
      const bounds = scoring.endings.map((ending) => boundOf(ending, reply.logprobs ?? []));
      // An older server gives no probabilities, and a letter that spans two tokens is garbled in them.
      const written = bounds.findIndex(({ exact }) => exact);
      if (written < 0) return { ...costs, reply: text };
      // A search costs three times as much here and chooses no better, so what the model wrote unforced stands.
      return { ...costs, bounds, picked: scoring.lead === undefined ? written : undefined };
    },
  };
}

function answerTo(question: Question, reply: z.infer<typeof answerReply>): Answer {
  return {
    ...textAndThinking(question, reply.message?.content ?? reply.response, reply.message?.thinking ?? reply.thinking),
    tokensIn: reply.prompt_eval_count,
    tokensOut: reply.eval_count,
    // Older releases give up on a model that repeats itself with a 200 that is not done.
    stop: reply.done === false ? "aborted" : oneLine(reply.done_reason ?? "stop"),
    spent: { load: reply.load_duration, prompt: reply.prompt_eval_duration, output: reply.eval_duration },
  };
}

function send(client: Ollama, model: string, asked: Question, quirks: Quirks, extra?: object): Promise<unknown> {
  const mustThink = quirks.alwaysThinks && asked.thinking === 0;
  const question = mustThink ? { ...asked, raw: false, thinking: LEAST_THINKING } : asked;
  const stops = stopsOf(question);
  const request = {
    ...extra,
    model,
    format: question.schema,
    think: mustThink ? ("low" as const) : question.thinking > 0,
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
    ? client.generate({ ...request, raw: true, prompt: quirks.rawPrefix + question.prompt })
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
  const limits = endpoint.probe(new AbortController().signal, LOADED_MS);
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
