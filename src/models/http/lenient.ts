import { z } from "zod";
import type { Answer } from "../model.js";
import type { Question } from "../question.js";

/** A time that a server reports. Nonsense reads as zero: a bad figure is no reason to lose an answer. */
export const duration = z.number().nonnegative().catch(0);

/** A count that fits a Postgres `integer`, whatever the server says. */
export const tokens = duration.transform((count) => Math.min(Math.round(count), 2 ** 31 - 1));

/** Text that a server may leave out. Empty reads as absent. */
export const optionalText = z.string().min(1).optional().catch(undefined);

export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Under a schema, a thinking model never writes the mark that ends its thoughts, and LM Studio and Ollama then file the
 * whole answer as thinking. It counts as the answer only if there is no other and all of it is JSON.
 */
export function textAndThinking(
  { schema }: Question,
  text: string | null | undefined,
  thinking: string | undefined,
): Pick<Answer, "text" | "thinking"> {
  if (schema && !text && thinking && jsonOrNothing(thinking) !== undefined) return { text: thinking, thinking: null };
  return { text: text ?? "", thinking: thinking ?? null };
}
