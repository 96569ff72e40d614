import { hash } from "node:crypto";
import { z } from "zod";
import { type Choice, type CompatibleServer, FLAG, type Role, sameModel } from "../choices.js";
import { checkedEmbedder } from "../embedder.js";
import { ModelFailure } from "../failure.js";
import { duration, optionalText, textAndThinking, tokens } from "../http/lenient.js";
import type { Embedder, Generator, Pin } from "../model.js";
import { oneLine } from "../one-line.js";
import { messagesOf, type Question } from "../question.js";
import type { Body, CompatibleClient } from "./client.js";
import { responseFormatOf } from "./schema.js";
import { scoreByChat } from "./score.js";

const modelList = z.array(z.object({ id: z.string(), owned_by: optionalText }));
/** Together answers with the bare list. */
const modelsReply = modelList.or(z.object({ data: modelList.nullable() }).transform(({ data }) => data ?? []));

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

type Dialect = (question: Question) => Body;

const effort: Dialect = ({ thinking }) => ({ reasoning_effort: thinking > 0 ? undefined : "none" });
const openai: Dialect = (q) => ({ ...effort(q), max_tokens: undefined, max_completion_tokens: q.limit + q.thinking });

/** Settings outside the common API, by the `owned_by` that identifies a server. Hosted APIs refuse unknown keys. */
const DIALECTS = new Map<string | undefined, Dialect>([
  ["llamacpp", (q) => ({ repeat_penalty: q.repeatPenalty, chat_template_kwargs: { enable_thinking: q.thinking > 0 } })],
  ["vllm", (q) => ({ repetition_penalty: q.repeatPenalty, chat_template_kwargs: { enable_thinking: q.thinking > 0 } })],
  ["library", effort], // Ollama's /v1
  ["openai", openai],
  ["system", openai],
]);

/** A model on an OpenAI-compatible server. */
export interface Served {
  pin: Pin;
  dialect?: Dialect;
  /** One call to the model, whose name is added to the body. */
  call<T>(route: string, shape: z.ZodType<T>, body: Body, signal: AbortSignal): Promise<T>;
}

/** The named model, or else the server's only one. Many servers list only some, so a name is tried though unlisted. */
export async function findServed(
  client: CompatibleClient,
  role: Role,
  { model, revision }: Pick<CompatibleServer, "model" | "revision">,
  deadlineMs: number,
  signal: AbortSignal,
): Promise<Served> {
  const { endpoint } = client;
  const listed = await client.get("models", modelsReply, endpoint.probe(signal)).catch((error) => {
    if (!(error instanceof ModelFailure) || error.failure === "unreachable") throw error;
    // A gateway may have no list, and a key may be allowed to call a model and not to list them.
    if (model) return [];
    if (error.failure !== "model missing") throw error;
    throw endpoint.failure("model missing", "has no list of models", `Check the base URL, or give ${FLAG[role]}.`);
  });
  const names = endpoint.quote(listed.map(({ id }) => id).join(", "));
  const found = model
    ? (listed.find(({ id }) => sameModel(id, model) || id === `models/${model}`) ?? { ...listed[0], id: model })
    : listed.length === 1 && listed[0];
  const nameOne = `Name one with ${FLAG[role]}: ${names}.`;
  if (!found) {
    const fix = names ? nameOne : "Load a model on that server.";
    throw endpoint.failure("model missing", `lists ${listed.length} models, and none was named`, fix);
  }
  const whenMissing = names ? nameOne : `Check ${FLAG[role]}, and the base URL, which usually ends in /v1.`;
  const digest = hash("sha256", `${found.id}\n${revision ?? ""}`);
  return {
    pin: { name: oneLine(found.id), digest, quantization: null, server: "openai-compatible" },
    dialect: DIALECTS.get(found.owned_by),
    call: (route, shape, body, callSignal) =>
      client.post(route, shape, endpoint.call(callSignal, deadlineMs), { model: found.id, ...body }).catch((error) => {
        const isMissing = error instanceof ModelFailure && error.failure === "model missing";
        throw isMissing ? new ModelFailure(error.failure, error.reason, whenMissing) : error;
      }),
  };
}

export function compatibleGenerator({ call, pin, dialect }: Served): Generator {
  const generator: Generator = {
    pin,
    score: (scoring, signal) => scoreByChat(generator.generate, scoring, signal),
    async generate(question, signal) {
      const body = {
        messages: messagesOf(question),
        response_format: question.schema && responseFormatOf(question.schema),
        max_tokens: question.limit + question.thinking,
        temperature: question.temperature,
        seed: question.seed,
        stop: question.stop?.length ? question.stop : undefined,
        ...dialect?.(question),
      };
      const { choices, usage, timings } = await call("chat/completions", chatReply, body, signal);
      const [{ message, finish_reason }] = choices;
      return {
        ...textAndThinking(question, message.content, message.reasoning_content ?? message.reasoning),
        tokensIn: usage?.prompt_tokens ?? 0,
        tokensOut: usage?.completion_tokens ?? 0,
        stop: oneLine(finish_reason ?? "aborted"),
        spent: { load: 0, prompt: timings?.prompt_ms ?? 0, output: timings?.predicted_ms ?? 0 },
      };
    },
  };
  return generator;
}

export function compatibleEmbedder({ call, pin }: Served, choice: Choice): Embedder {
  return checkedEmbedder(pin, choice, async (input, signal) => {
    const { data } = await call("embeddings", embeddingsReply, { input }, signal);
    return { rows: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding), loadMs: 0 };
  });
}
