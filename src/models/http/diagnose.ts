import { z } from "zod";
import { type FailureName, FIXES } from "../failure.js";

/** Tried in order, before the status: a 400 can be a runner that died, and some 500s never go away. */
const BY_MESSAGE: readonly [RegExp, FailureName][] = [
  [/out of memory|more system memory|(not enough|insufficient) memory|(unable|failed) to allocate/i, "out of memory"],
  [/exceeds? .*context|maximum context|context.length.exceeded|longer than the context/i, "prompt too long"],
  [/(prompt|input) (is )?too (long|large)/i, "prompt too long"],
  [
    /runner .*(terminated|stopped|no longer running)|\bEOF\b|connection (refused|reset)|forcibly closed/i,
    "unreachable",
  ],
  [/server busy|rate limit|overloaded/i, "busy"],
  [/model .*(not found|does not exist)/i, "model missing"],
  [/schema|grammar|required for format|invalid format|does not support/i, "bad request"],
];

const BY_STATUS: Record<number, FailureName> = {
  404: "model missing",
  408: "timed out",
  413: "prompt too long",
  429: "busy",
  502: "unreachable",
  503: "busy",
  504: "timed out",
};

export function diagnose(status: number, message: string): { failure: FailureName; fix: string } {
  if (status === 401 || status === 403) {
    return { failure: "bad request", fix: "Check the API key, or the user and password in the address." };
  }
  const failure =
    BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1] ??
    BY_STATUS[status] ??
    (status >= 300 && status < 500 ? "bad request" : "broken reply");
  return { failure, fix: FIXES[failure] };
}

const withMessage = z.object({ message: z.string() }).transform(({ message }) => message);
const errorBody = z.union([
  z.object({ error: z.string().or(withMessage) }).transform(({ error }) => error),
  withMessage,
]);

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
