import type { z } from "zod";
import { ModelFailure } from "../failure.js";
import type { Endpoint, Limits } from "../http/endpoint.js";
import type { Report } from "../model.js";
import type { ResponseFormat } from "./schema.js";

export type Body = Record<string, unknown>;

/** For each key that some hosted API refuses, the keys to send in its place. */
const FALLBACKS: Record<string, (value: unknown) => Body> = {
  seed: () => ({}),
  temperature: () => ({}),
  stop: () => ({}),
  reasoning_effort: () => ({}),
  max_tokens: (limit) => ({ max_completion_tokens: limit }),
  response_format: (format) => ({
    response_format: { type: "json_schema", json_schema: { ...(format as ResponseFormat).json_schema, strict: false } },
  }),
};

/** Without these, answers differ from what the profile asks for, so the user is told. */
const WORTH_A_NOTICE = ["seed", "temperature", "stop"];
const REFUSES_A_KEY = /unknown|unrecognized|unsupported|not support|not permitted|extra_forbidden|invalid schema/i;

/** Sends requests to one OpenAI-compatible server, and learns which keys it refuses. */
export class CompatibleClient {
  readonly #refused = new Set<string>();

  /** `overrides` are the user's own keys for every request's body. A null removes a key. */
  constructor(
    readonly endpoint: Endpoint,
    readonly overrides: Body,
    readonly report: Report,
  ) {}

  get<T>(route: string, shape: z.ZodType<T>, limits: Limits): Promise<T> {
    return this.#send(route, shape, limits, {});
  }

  async post<T>(route: string, shape: z.ZodType<T>, limits: Limits, body: Body): Promise<T> {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: this.#encode(body) };
    try {
      return await this.#send(route, shape, limits, init);
    } catch (error) {
      const keys = this.#keysRefusedBy(error, body);
      if (keys.length === 0) throw error;
      for (const key of keys) {
        this.#refused.add(key);
        if (WORTH_A_NOTICE.includes(key))
          this.report({ task: `${this.endpoint.url} refuses ${key}, so it is left out` });
      }
      return this.post(route, shape, limits, body);
    }
  }

  #send<T>(route: string, shape: z.ZodType<T>, limits: Limits, init: RequestInit): Promise<T> {
    const { endpoint } = this;
    return endpoint.ask(shape, limits, async (fetch) => (await fetch(`${endpoint.url}/${route}`, init)).json());
  }

  #encode(body: Body): string {
    const entries = Object.entries(body)
      .filter(([, value]) => value !== undefined)
      .flatMap(([key, value]) =>
        Object.entries((this.#refused.has(key) && FALLBACKS[key]?.(value)) || { [key]: value }),
      );
    const merged = { ...Object.fromEntries(entries), ...this.overrides };
    return JSON.stringify(Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null)));
  }

  /** A key that the user has set is never changed: its refusal is theirs to see. */
  #keysRefusedBy(error: unknown, body: Body): string[] {
    if (!(error instanceof ModelFailure && error.failure === "bad request")) return [];
    const said = error.reason.slice(this.endpoint.url.length);
    const isOurs = (key: string): boolean =>
      body[key] !== undefined && !(key in this.overrides) && !this.#refused.has(key);
    return REFUSES_A_KEY.test(said) ? Object.keys(FALLBACKS).filter((key) => isOurs(key) && said.includes(key)) : [];
  }
}
