import { z } from "zod";

/** A name that a model writes in an answer: a character's, a place's, or a member's of a set. */
export const label = z
  .string()
  .trim()
  .normalize("NFC")
  .min(1)
  .max(40)
  .regex(/^[\p{L}\p{M}\p{N}\p{Join_Control} '’·・._-]*$/u, "expected a name of letters, digits, spaces and ' . _ -");
