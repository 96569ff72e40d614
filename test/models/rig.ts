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
export const GENERATOR = "qwen2.5:0.5b-instruct-q4_K_M";
export const EMBEDDER = "nomic-embed-text:v1.5";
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

/** An address of our own where no Ollama answers. */
export const deadEnd = (): Promise<string> => serve((request) => void request.socket.destroy());

/** A source that can reach nothing but what the test gives it. */
export async function open(options: Partial<ModelOptions>): Promise<ModelSource> {
  const nowhere = await deadEnd();
  const env = { FIRSTLIGHT_CACHE: scratch(), HF_ENDPOINT: nowhere, ...options.env };
  const source = openModels({ config, usualHost: nowhere, ...options, env });
  onTestFinished(() => source.close());
  return source;
}

export async function failureOf(work: Promise<unknown>): Promise<ModelFailure> {
  const outcome = await work.catch((error) => error);
  expect(outcome).toBeInstanceOf(ModelFailure);
  return outcome as ModelFailure;
}
