import { text } from "node:stream/consumers";
import { Agent, type Dispatcher, request } from "undici";
import type { z } from "zod";
import { abortable, type Deadline } from "../deadline.js";
import { type FailureName, ModelFailure } from "../failure.js";
import { oneLine, reasonOf } from "../one-line.js";
import type { Address } from "./address.js";
import { diagnose, errorMessageIn, retryAfterMs } from "./diagnose.js";

/** Room for 32 vectors of 8,192 numbers. */
export const REPLY_LIMIT_BYTES = 8 * 2 ** 20;
const PROBE_MS = 1800;

export interface Limits {
  signal: AbortSignal;
  deadline?: Deadline;
  replyBytes?: number;
}

/** The connections to one server. Whatever goes wrong on them comes out as a `ModelFailure`. */
export class Endpoint {
  readonly url: string;
  readonly #address: Address;
  // Node's own limit of 300 s would cut a longer deadline short.
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 5000 } });

  constructor(address: Address) {
    this.#address = address;
    this.url = address.url;
  }

  /** The limits of a call to a model. */
  call(signal: AbortSignal, ms: number): Limits {
    return { signal, deadline: { ms, error: () => this.failure("timed out", `did not answer within ${ms} ms`) } };
  }

  /** The limits of a request that any live server answers at once. */
  probe(signal: AbortSignal): Limits {
    const error = (): Error => this.failure("unreachable", `was silent for ${PROBE_MS} ms`);
    return { signal, deadline: { ms: PROBE_MS, error } };
  }

  /** Calls `send` with a fetch that enforces the limits, and validates what `send` returns. */
  ask<T>(shape: z.ZodType<T>, limits: Limits, send: (through: typeof fetch) => Promise<unknown>): Promise<T> {
    return abortable([limits.signal], limits.deadline, async (signal) => {
      const limit = limits.replyBytes ?? REPLY_LIMIT_BYTES;
      const reply = await send((url, init) => this.#fetch(String(url), init ?? {}, signal, limit)).catch((error) => {
        throw error instanceof SyntaxError ? this.failure("broken reply", "sent something that is not JSON") : error;
      });
      const read = shape.safeParse(reply);
      if (read.success) return read.data;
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
    const { statusCode, headers, body } = await request(url, {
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
    const { failure, fix } = diagnose(status, oneLine(message));
    return this.failure(failure, `answered ${status}${message && `: ${message}`}`, fix, retryAfter);
  }
}

function jsonOrNothing(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
