import { hash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { modelsFile } from "../../src/config/models.js";
import { ModelFailure } from "../../src/models/failure.js";
import type { ModelSource } from "../../src/models/model.js";
import type { Question } from "../../src/models/question.js";
import { type ModelOptions, openModels } from "../../src/models/source.js";
import { type StandIn, type StandInOptions, startStandIn } from "../support/stand-in.js";

export const config = modelsFile.parse(
  JSON.parse(readFileSync(new URL("../../configs/models.json", import.meta.url), "utf8")),
);
export const GENERATOR = "smollm2-1.7b-instruct:q4_K_S";
export const EMBEDDER = "all-minilm-l6-v2:f16";
/** In Ollama's registry only, and trained with prefixes. */
export const NOMIC = "nomic-embed-text:v1.5";
export const never = new AbortController().signal;
export const question: Question = { prompt: "Well?", limit: 40, context: 1024, temperature: 0, seed: 7, thinking: 0 };

export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "firstlight-models-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function standIn(options?: StandInOptions): Promise<StandIn> {
  const server = await startStandIn(options);
  onTestFinished(() => server.close());
  return server;
}

export type Handler = (request: IncomingMessage, response: ServerResponse, body: Buffer) => unknown;

/** A server for replies that the stand-in would never give. What the handler returns is sent as JSON. */
export async function serve(handler: Handler): Promise<string> {
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    const reply = body && handler(request, response, body);
    if (reply && reply !== response) response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface Hub {
  url: string;
  asked: { url: string; range?: string; authorization?: string }[];
}

export const COMMIT = "c".repeat(40);

/**
 * A Hugging Face with these repositories, which answers 403 for any other. It lists each file truly, and `send` may
 * then answer for a large one in its place.
 */
export async function hub(repos: Record<string, Record<string, string>>, send?: Handler): Promise<Hub> {
  const asked: Hub["asked"] = [];
  const isLarge = (path: string): boolean => /\.(gguf|safetensors)$/.test(path);
  const url = await serve((request, response, body) => {
    const { url = "", headers } = request;
    asked.push({ url, range: headers.range, authorization: headers.authorization });
    const [, repo = "", route, path = ""] = /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/(\w+)\/[^/]+\/?(.*)/.exec(url) ?? [];
    const files = repos[repo];
    if (!files) return response.writeHead(403).end();
    if (route === "revision") return { sha: COMMIT };
    if (route === "tree") {
      return Object.entries(files).map(([name, bytes]) => ({
        path: name,
        size: bytes.length,
        lfs: isLarge(name) ? { oid: hash("sha256", bytes) } : undefined,
      }));
    }
    const offset = Number(/\d+/.exec(headers.range ?? "")?.[0] ?? 0);
    return (
      (isLarge(path) && send?.(request, response, body)) ||
      response.writeHead(offset ? 206 : 200).end(files[path]?.slice(offset))
    );
  });
  return { url, asked };
}

export const SMOL = "smollm2-360m-instruct:q8_0";
export const WEIGHTS = "0123456789".repeat(20_000);
const smolFiles = config.generate.choices.find(({ name }) => name === SMOL)?.import?.files ?? [];
export const SMOL_SAFETENSORS = {
  "HuggingFaceTB/SmolLM2-360M-Instruct": Object.fromEntries(
    smolFiles.map((path) => [path, path.endsWith("tensors") ? WEIGHTS : "{}"]),
  ),
};
export const SMOL_GGUF = {
  "bartowski/SmolLM2-360M-Instruct-GGUF": {
    "SmolLM2-360M-Instruct-Q8_0_L.gguf": "another",
    "SmolLM2-360M-Instruct-Q8_0.gguf": WEIGHTS,
  },
};

/** An address of our own where no Ollama answers. */
export const deadEnd = (): Promise<string> => serve((request) => void request.socket.destroy());

/** A source that can reach nothing but what the test gives it. */
export async function open(options: Partial<ModelOptions>): Promise<ModelSource> {
  const nowhere = await deadEnd();
  const env = { FIRSTLIGHT_CACHE: scratch(), HF_ENDPOINT: nowhere, ...options.env };
  const source = openModels({ config, engine: "ollama", usualHost: nowhere, ...options, env });
  onTestFinished(() => source.close());
  return source;
}

export async function failureOf(work: Promise<unknown>): Promise<ModelFailure> {
  const outcome = await work.catch((error) => error);
  expect(outcome).toBeInstanceOf(ModelFailure);
  return outcome as ModelFailure;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
