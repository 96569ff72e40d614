import { hash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Choice, type Leaning, leaningOf, likeliest, logProbsOf } from "./chooser.js";

/** The faults that are an HTTP error, in Ollama's words. */
const REFUSALS = {
  "401": [401, "unauthorized"],
  "402": [402, "payment required"],
  "429": [429, "too many requests"],
  "500": [500, "something went wrong"],
  busy: [503, "server busy, please try again.  maximum pending requests exceeded"],
  missing: [404, "model 'scripted' not found"],
  oom: [500, "model requires more system memory (9.0 GiB) than is available (2.0 GiB)"],
  "too-long": [400, "the input length exceeds the context length"],
  "bad-request": [500, "invalid JSON schema in format"],
} as const;

export type Fault = { fault: keyof typeof REFUSALS | "hang" | "reset" | "half" | "thinking-only" };
/** A string is sent as it is, so to a request with `choices` it is a stray answer. */
export type Reply = string | Choice | Fault;

/** A request to generate, in Ollama's form whichever route it came by. */
export interface Asked {
  model: string;
  system?: string;
  prompt: string;
  /** The whole text, if it came with no chat round it. */
  raw?: string;
  format?: unknown;
  /** The sentences that its schema holds it to, such as "Ada sits and rests." */
  choices?: string[];
  // biome-ignore lint/suspicious/noExplicitAny: tests look into it freely
  options?: any;
}

export type Script = (request: Asked) => Reply | Promise<Reply>;

export interface StandInOptions {
  port?: number;
  answer?: Script;
  embed?: (texts: string[]) => Fault | undefined;
  /** How long each answer takes. Embedding is instant. */
  delayMs?: number;
  models?: string[];
  /** Lists every model as loaded. Otherwise only the last one called is. */
  bothLoaded?: boolean;
  width?: number;
  /** False gives no probabilities, like an older Ollama. */
  logprobs?: boolean;
}

export interface StandIn {
  url: string;
  port: number;
  /** What the script was asked: one request for each answer or choice. */
  generated: Asked[];
  /** The requests that allowed only one sentence, to learn its probability. The script is not asked about these. */
  forced: Asked[];
  embedded: string[][];
  script(answer: Script): void;
  close(): Promise<void>;
}

interface Chat {
  model: string;
  messages: { role: string; content: string }[];
  response_format?: { json_schema: { schema: unknown } };
  max_tokens: number;
  temperature: number;
  seed: number;
}

interface Schema {
  enum?: string[];
  properties?: Record<string, Schema>;
}

const shipped = JSON.parse(readFileSync(new URL("../../configs/models.json", import.meta.url), "utf8"));
const LEANINGS_KEPT = 100;
const FIRST_CHOICES: string[] = [shipped.generate.choices[0].name, shipped.embed.choices[0].name];

/** It walks if it can, and otherwise takes the first option. A plan that it must write out is one step of waiting. */
export function usualAnswer({ format, choices }: Pick<Asked, "format" | "choices">): Reply {
  if (choices) return { choose: choices.find((sentence) => sentence.includes(" walks ")) ?? "" };
  const talks = (format as Schema | undefined)?.properties?.says;
  return talks ? '{"says":"The berries are ripe."}' : '{"steps":[{"verb":"wait","reason":"rest"}]}';
}

export const digestOf = (name: string): string => hash("sha256", name);

const tokensIn = (words: string): number => Math.ceil(words.length / 4);

/** A unit vector. Texts that share words point the same way. */
function bagOfWords(words: string, width: number): number[] {
  const counts = new Array<number>(width).fill(0);
  for (const word of words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [""]) {
    const slot = Number.parseInt(digestOf(word).slice(0, 8), 16) % width;
    counts[slot] = (counts[slot] ?? 0) + 1;
  }
  const length = Math.hypot(...counts);
  return counts.map((count) => count / length);
}

function fromChat(chat: Chat): Asked {
  const said = (by: string): string | undefined => chat.messages.findLast(({ role }) => role === by)?.content;
  return { ...chat, system: said("system"), prompt: said("user") ?? "" };
}

/** What is asked now follows the last blank line. */
function fromRaw(asked: Asked): Asked {
  return { ...asked, prompt: asked.prompt.trimEnd().split("\n\n").at(-1) ?? "", raw: asked.prompt };
}

function fromV1({ model, messages, response_format, max_tokens, temperature, seed }: Chat): Asked {
  const options = { num_predict: max_tokens, temperature, seed };
  return { ...fromChat({ model, messages } as Chat), format: response_format?.json_schema.schema, options };
}

/** A scripted Ollama, with its /v1 routes, over real HTTP on loopback. */
export async function startStandIn(options: StandInOptions = {}): Promise<StandIn> {
  const { models = FIRST_CHOICES, width = 64, delayMs = 0, logprobs = true } = options;
  const generated: Asked[] = [];
  const forced: Asked[] = [];
  const embedded: string[][] = [];
  /** By the whole prompt, so that each later pass over it agrees with the first. */
  const leanings = new Map<string, Leaning>();
  let answer: Script = options.answer ?? usualAnswer;
  let lastCalled: string[] = [];

  const entry = (name: string): object => {
    return { name, digest: digestOf(name), size: 1e8, size_vram: 0, details: { quantization_level: "Q4_K_M" } };
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const body = JSON.parse((await text(request)) || "{}");
    const v1 = request.url?.startsWith("/v1/");
    const send = (reply: object, status = 200): unknown =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));

    function fail({ fault }: Fault): unknown {
      if (fault === "hang") return undefined;
      if (fault === "reset") return request.socket.resetAndDestroy();
      if (fault === "thinking-only") return send({});
      if (fault === "half") {
        return response.writeHead(200, { "content-length": 100 }).write('{"respo', () => request.socket.end());
      }
      const [status, message] = REFUSALS[fault];
      return send({ error: v1 ? { message } : message }, status);
    }

    async function replyTo(asked: Asked): Promise<string | Fault> {
      const [only, ...others] = asked.choices ?? [];
      if (body.logprobs && only !== undefined && others.length === 0) {
        forced.push(asked);
        return JSON.stringify(only);
      }
      generated.push(asked);
      if (delayMs > 0) await sleep(delayMs);
      const reply = await answer(asked);
      if (typeof reply === "string" || "fault" in reply) return reply;
      const leaning = leaningOf(reply, asked.choices ?? []);
      leanings.set(body.prompt, leaning);
      if (leanings.size > LEANINGS_KEPT) leanings.delete(leanings.keys().next().value as string);
      return v1 ? `{"answer":${likeliest(leaning)}}` : likeliest(leaning);
    }

    async function generate(sent: Asked): Promise<unknown> {
      const schema = sent.format as Schema | undefined;
      const choices = (schema?.properties?.answer ?? schema)?.enum;
      const asked = choices ? { ...sent, choices } : sent;
      lastCalled = [asked.model];
      const reply = await replyTo(asked);
      if (typeof reply !== "string" && reply.fault !== "thinking-only") return fail(reply);
      const [content, thinking] = typeof reply === "string" ? [reply] : ["", "Let me think."];
      const [promptTokens, outputTokens] = [tokensIn((asked.system ?? "") + asked.prompt), tokensIn(content)];
      if (v1) {
        return send({
          choices: [{ message: { content, reasoning: thinking }, finish_reason: "stop" }],
          usage: { prompt_tokens: promptTokens, completion_tokens: outputTokens },
        });
      }
      return send({
        ...(asked.raw ? { response: content, thinking } : { message: { role: "assistant", content, thinking } }),
        ...(body.logprobs && logprobs && { logprobs: logProbsOf(content, leanings.get(body.prompt) ?? new Map()) }),
        done: true,
        done_reason: "stop",
        prompt_eval_count: promptTokens,
        eval_count: outputTokens,
        eval_duration: delayMs * 1e6,
      });
    }

    function embed(texts: string[]): unknown {
      embedded.push(texts);
      lastCalled = [body.model];
      const fault = options.embed?.(texts);
      if (fault) return fail(fault);
      const embeddings = texts.map((words) => bagOfWords(words, width));
      return send(v1 ? { data: embeddings.map((embedding, index) => ({ index, embedding })) } : { embeddings });
    }

    if (request.url?.startsWith("/api/blobs/")) return send({});
    switch (request.url) {
      // As Ollama does from 0.34.1.
      case "/api/create":
        return send({ error: "adapters are not supported" }, 400);
      case "/api/version":
        return send({ version: "0.0.0-stand-in" });
      case "/api/tags":
        return send({ models: models.map(entry) });
      case "/api/ps":
        return send({ models: (options.bothLoaded ? models : lastCalled).map(entry) });
      case "/v1/models":
        return send({ data: models.map((id) => ({ id })) });
      case "/api/chat":
        return generate(fromChat(body));
      case "/api/generate":
        return generate(fromRaw(body));
      case "/v1/chat/completions":
        return generate(fromV1(body));
      case "/api/embed":
      case "/v1/embeddings":
        return embed([body.input].flat());
      default:
        return send({ error: `the stand-in has no ${request.url}` }, 404);
    }
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => response.writeHead(500).end(`the script threw: ${error}`));
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    port,
    generated,
    forced,
    embedded,
    script(next) {
      answer = next;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
