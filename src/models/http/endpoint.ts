import { text } from "node:stream/consumers";
import { type Dispatcher, request } from "undici";
import type { z } from "zod";
import { abortable, type Deadline } from "../deadline.js";
import { type FailureName, ModelFailure } from "../failure.js";
import type { Environment } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";
import type { Address } from "./address.js";
import { agentFor } from "./agent.js";
import { diagnose, errorMessageIn, retryAfterMs, waitMsIn } from "./diagnose.js";
import { jsonOrNothing } from "./lenient.js";

/** Room for 32 vectors of 8,192 numbers. */
export const REPLY_LIMIT_BYTES = 8 * 2 ** 20;
/** A gateway may ask each of its providers before it lists their models. */
export const PROBE_MS = 20_000;
/** The waits after a 429 that names none. They double, since most limits are by the minute. */
const FIRST_WAIT_MS = 10_000;
const LONGEST_WAIT_MS = 60_000;
const DIAGNOSED_LETTERS = 2000;

export interface Limits {
  signal: AbortSignal;
  deadline?: Deadline;
  replyBytes?: number;
}

/** The connections to one server. Whatever goes wrong on them comes out as a `ModelFailure`. */
export class Endpoint {
  readonly url: string;
  readonly #address: Address;
  readonly #agent: Dispatcher;
  #limitedInARow = 0;

  constructor(address: Address, env: Environment) {
    // Node's own limit of 300 s would cut a longer deadline short.
    this.#agent = agentFor(env, { headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 5000 } });
    this.#address = address;
    this.url = address.url;
  }

  /** The limits of a call to a model. */
  call(signal: AbortSignal, ms: number): Limits {
    return { signal, deadline: { ms, error: () => this.failure("timed out", `did not answer within ${ms} ms`) } };
  }

  /** The limits of a request that runs no model. */
  probe(signal: AbortSignal, ms = PROBE_MS): Limits {
    const error = (): Error => this.failure("unreachable", `was silent for ${ms} ms`);
    return { signal, deadline: { ms, error } };
  }

  /** Calls `send` with a fetch that enforces the limits, and validates what `send` returns. */
  ask<T>(shape: z.ZodType<T>, limits: Limits, send: (through: typeof fetch) => Promise<unknown>): Promise<T> {
    return abortable([limits.signal], limits.deadline, async (signal) => {
      const limit = limits.replyBytes ?? REPLY_LIMIT_BYTES;
      const reply = await send((url, init) => this.#fetch(String(url), init ?? {}, signal, limit)).catch((error) => {
        throw error instanceof SyntaxError ? this.failure("broken reply", "sent something that is not JSON") : error;
      });
      const read = shape.safeParse(reply);
      if (read.success) {
        this.#limitedInARow = 0;
        return read.data;
      }
      const message = errorMessageIn(reply);
      if (message) throw this.#refusal(200, message);
      const where = read.error.issues[0]?.path.join(".") || "the top";
      throw this.failure("broken reply", `sent JSON that is wrong at ${where}`);
    });
  }

  /** A failure of this server. `what` follows its address, and may quote it. */
  failure(name: FailureName, what: string, fix?: string, retryAfter?: number): ModelFailure {
    return new ModelFailure(name, `${this.url} ${this.quote(what)}`, fix, retryAfter);
  }

  /** The server's own words, made safe to show and store. */
  quote(words: string): string {
    return oneLine(words, this.#address.secrets);
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #fetch(url: string, init: RequestInit, signal: AbortSignal, limit: number): Promise<Response> {
    const { statusCode, headers, body } = await request(url + this.#address.query, {
      method: (init.method ?? "GET") as Dispatcher.HttpMethod,
      headers: { ...(init.headers as Record<string, string>), authorization: this.#address.authorization },
      body: init.body as Dispatcher.RequestOptions["body"],
      dispatcher: this.#agent,
      signal,
    }).catch((error) => {
      throw this.failure("unreachable", `gave no reply (${reasonOf(error)})`);
    });
    const bytes = this.#bounded(body, limit);
    if (statusCode >= 200 && statusCode < 300) return new Response(bytes);
    const said = await text(bytes).catch(() => "");
    throw this.#refusal(statusCode, errorMessageIn(jsonOrNothing(said)) ?? said, retryAfterMs(headers["retry-after"]));
  }

  async *#bounded(body: AsyncIterable<Buffer>, limit: number): AsyncGenerator<Buffer> {
    let size = 0;
    try {
      for await (const chunk of body) {
        size += chunk.length;
        if (size > limit) break;
        yield chunk;
      }
    } catch (error) {
      throw this.failure("broken reply", `broke off after ${size} bytes (${reasonOf(error)})`);
    }
    if (size > limit) throw this.failure("broken reply", `sent more than the limit of ${limit / 2 ** 20} MiB`);
  }

  #refusal(status: number, message: string, retryAfter?: number): ModelFailure {
    const start = message.slice(0, DIAGNOSED_LETTERS);
    let waitMs = retryAfter ?? waitMsIn(start);
    const failure = diagnose(status, start, waitMs);
    if (failure === "rate limited") waitMs ??= Math.min(FIRST_WAIT_MS * 2 ** this.#limitedInARow++, LONGEST_WAIT_MS);
    return this.failure(failure, `answered ${status}${message && `: ${message}`}`, undefined, waitMs);
  }
}
