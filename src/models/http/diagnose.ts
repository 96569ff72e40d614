import { z } from "zod";
import type { FailureName } from "../failure.js";

/** Tried in order, before the status: a 400 can be a runner that died, and some 500s never go away. */
const BY_MESSAGE: readonly [RegExp, FailureName][] = [
  [/insufficient.(quota|credit|balance|funds)|credit balance|out of credit/i, "no credit"],
  [/(invalid|incorrect|a valid).api.key|api key not valid/i, "bad key"],
  [/requires moderation|was flagged/i, "bad request"],
  [/out of memory|more system memory|(not enough|insufficient) memory|(unable|failed) to allocate/i, "out of memory"],
  [/bad_alloc|cudaMalloc failed|OutOfDeviceMemory/, "out of memory"],
  [/exceeds? .*context|maximum context|context.length.exceeded|longer than the context/i, "prompt too long"],
  [/(prompt|input) (is )?too (long|large)/i, "prompt too long"],
  [/token repeat limit/i, "repetition"],
  [/(runner|llama-server) .*(terminated|stopped|no longer running)|waiting for llama.(server|runner)/i, "unreachable"],
  [/\bEOF\b|connection (refused|reset)|forcibly closed/i, "unreachable"],
  [/rate limit/i, "rate limited"],
  [/server busy|overloaded/i, "busy"],
  [/model .*(not found|does not exist)|not a valid model|invalid model/i, "model missing"],
  [/schema|grammar|required for format|invalid format|does not support/i, "bad request"],
];

const BY_STATUS: Record<number, FailureName> = {
  403: "bad key",
  404: "model missing",
  408: "timed out",
  413: "prompt too long",
  429: "rate limited",
  502: "unreachable",
  503: "busy",
  504: "timed out",
};

const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Names a server's refusal. `waitMs` is how long the server asked us to wait, if it did. */
export function diagnose(status: number, message: string, waitMs: number | undefined): FailureName {
  if (status === 401) return "bad key";
  if (status === 402) return "no credit";
  // Google words a rate limit as a quota too, and then says when to come back or names the period.
  if (status === 429 && /quota/i.test(message)) {
    return waitMs !== undefined || /per.?minute|check quota|rate limit/i.test(message) ? "rate limited" : "no credit";
  }
  return (
    BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1] ??
    BY_STATUS[status] ??
    (status >= 300 && status < 500 ? "bad request" : "broken reply")
  );
}

const withMessage = z.object({ message: z.string() }).transform(({ message }) => message);
const withError = z.object({ error: z.string().or(withMessage) }).transform(({ error }) => error);
const errorBody = z.union([withError, withMessage, z.tuple([withError]).transform(([error]) => error)]);

/** The error message in a reply, in any of the forms that servers use. */
export function errorMessageIn(reply: unknown): string | undefined {
  return errorBody.safeParse(reply).data;
}

/** Reads a Retry-After header, which is seconds or a date. */
export function retryAfterMs(header: string | string[] | undefined): number | undefined {
  if (typeof header !== "string") return undefined;
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, Math.round(ms)) : undefined;
}

/** Reads a wait that is given only in words, such as "Please try again in 1m20.5s". */
export function waitMsIn(message: string): number | undefined {
  const written = /(?:try again|retry) in ((?:\d+(?:\.\d+)?(?:ms|[hms]))+)/i.exec(message)?.[1];
  if (!written) return undefined;
  const parts = [...written.toLowerCase().matchAll(/([\d.]+)(ms|[hms])/g)];
  return Math.round(parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0));
}
