import { hash } from "node:crypto";
import { z } from "zod";
import { type Choice, type CompatibleServer, FLAG, type Role, sameModel } from "../choices.js";
import { checkedEmbedder } from "../embedder.js";
import { ModelFailure } from "../failure.js";
import type { Endpoint, Limits } from "../http/endpoint.js";
import { duration, optionalText, tokens } from "../http/lenient.js";
import type { Embedder, Generator, Pin } from "../model.js";
import { oneLine } from "../one-line.js";
import { messagesOf, type Question } from "../question.js";

const modelsReply = z.object({ data: z.array(z.object({ id: z.string(), owned_by: optionalText })).nullable() });

const completion = z.object({
  message: z.object({ content: z.string().nullish(), reasoning_content: optionalText, reasoning: optionalText }),
  finish_reason: optionalText,
});

const chatReply = z.object({
  choices: z.tuple([completion], z.unknown()),
  usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).optional().catch(undefined),
  timings: z.object({ prompt_ms: duration, predicted_ms: duration }).optional().catch(undefined),
});

const embeddingsReply = z.object({
  data: z.array(z.object({ index: z.number().catch(0), embedding: z.array(z.number()) })),
});

type Dialect = (question: Question) => object;

const openai: Dialect = ({ limit, thinking }) => ({ max_tokens: undefined, max_completion_tokens: limit + thinking });

/** Settings outside the common API, by the `owned_by` that identifies a server. Hosted APIs refuse unknown keys. */
const DIALECTS = new Map<string | undefined, Dialect>([
  ["llamacpp", (q) => ({ repeat_penalty: q.repeatPenalty, chat_template_kwargs: { enable_thinking: q.thinking > 0 } })],
  ["vllm", (q) => ({ repetition_penalty: q.repeatPenalty, chat_template_kwargs: { enable_thinking: q.thinking > 0 } })],
  ["library", (q) => ({ reasoning_effort: q.thinking > 0 ? undefined : "none" })], // Ollama's /v1
  ["openai", openai],
  ["system", openai],
]);

/** A model on an OpenAI-compatible server. */
export interface Served {
  endpoint: Endpoint;
  pin: Pin;
  dialect?: Dialect;
}

function ask<T>(endpoint: Endpoint, route: string, shape: z.ZodType<T>, limits: Limits, body?: object): Promise<T> {
  const init = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return endpoint.ask(shape, limits, async (fetch) => (await fetch(`${endpoint.url}/${route}`, init)).json());
}

/** Finds the named model on the server, or its only one. */
export async function findServed(
  endpoint: Endpoint,
  role: Role,
  { model, revision }: Pick<CompatibleServer, "model" | "revision">,
  signal: AbortSignal,
): Promise<Served> {
  const listed = await listModels(endpoint, model, signal);
  const found = model
    ? listed.find(({ id }) => sameModel(id, model) || id === `models/${model}`)
    : listed.length === 1 && listed[0];
  if (!found) {
    const cause = model ? `does not list ${model}` : `lists ${listed.length} models, and none was named`;
    const names = endpoint.quote(listed.map(({ id }) => id).join(", "));
    const fix = names ? `Name one with ${FLAG[role]}: ${names}.` : "Load a model on that server.";
    throw endpoint.failure("model missing", cause, fix);
  }
  const digest = hash("sha256", `${found.id}\n${revision ?? ""}`);
  const pin = { name: oneLine(found.id), digest, quantization: null, server: "openai-compatible" };
  return { endpoint, pin, dialect: DIALECTS.get(found.owned_by) };
}

async function listModels(
  endpoint: Endpoint,
  named: string | undefined,
  signal: AbortSignal,
): Promise<{ id: string; owned_by?: string }[]> {
  try {
    return (await ask(endpoint, "models", modelsReply, endpoint.probe(signal))).data ?? [];
  } catch (error) {
    if (!(error instanceof ModelFailure && error.failure === "model missing")) throw error;
    // Some gateways have no list. The first call will tell whether the name is right.
    if (named) return [{ id: named }];
    throw endpoint.failure("model missing", "has no list of models", "Check the base URL, or name the model.");
  }
}

export function compatibleGenerator({ endpoint, pin, dialect }: Served, deadlineMs: number): Generator {
  return {
    pin,
    async generate(question, signal) {
      const { schema } = question;
      const limits = endpoint.call(signal, deadlineMs);
      const { choices, usage, timings } = await ask(endpoint, "chat/completions", chatReply, limits, {
        model: pin.name,
        messages: messagesOf(question),
        response_format: schema && { type: "json_schema", json_schema: { name: "plan", schema } },
        max_tokens: question.limit + question.thinking,
        temperature: question.temperature,
        seed: question.seed,
        stop: question.stop,
        ...dialect?.(question),
      });
      const [{ message, finish_reason }] = choices;
      return {
        text: message.content ?? "",
        thinking: message.reasoning_content ?? message.reasoning ?? null,
        tokensIn: usage?.prompt_tokens ?? 0,
        tokensOut: usage?.completion_tokens ?? 0,
        stop: oneLine(finish_reason ?? "aborted"),
        spent: { load: 0, prompt: timings?.prompt_ms ?? 0, output: timings?.predicted_ms ?? 0 },
      };
    },
  };
}

export function compatibleEmbedder({ endpoint, pin }: Served, choice: Choice, deadlineMs: number): Embedder {
  return checkedEmbedder(pin, choice, async (input, signal) => {
    const limits = endpoint.call(signal, deadlineMs);
    const { data } = await ask(endpoint, "embeddings", embeddingsReply, limits, { model: pin.name, input });
    return { rows: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding), loadMs: 0 };
  });
}
