import { z } from "zod";
import type { Generator, Scored, Scoring } from "../model.js";

const chosen = z.strictObject({ answer: z.string() });

/** The common API gives no probability for a given text, so the model is held to the endings and picks one itself. */
export async function scoreByChat(
  generate: Generator["generate"],
  scoring: Scoring,
  signal: AbortSignal,
): Promise<Scored> {
  const answer = { type: "string", enum: scoring.endings.map((ending) => JSON.parse(ending)) };
  // Hosted APIs want an object at the root.
  const schema = { type: "object", properties: { answer }, required: ["answer"], additionalProperties: false };
  const { text, ...costs } = await generate({ ...scoring, raw: false, schema }, signal);
  try {
    const ending = JSON.stringify(chosen.parse(JSON.parse(text)).answer);
    return { ...costs, reply: scoring.endings.includes(ending) ? ending : text };
  } catch {
    // The checks refuse it, as it came.
    return { ...costs, reply: text };
  }
}
