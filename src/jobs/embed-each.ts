import { type FailureName, ModelFailure } from "../models/failure.js";
import type { Text } from "../store/tables/vector.js";
import type { Meter } from "./meter.js";

/** The failures that one text can cause. Ollama answers 500 for a text whose vector holds NaN. */
const OF_A_TEXT: readonly FailureName[] = ["bad request", "prompt too long", "broken reply"];

/** Any embedder that works takes this. */
export const PLAIN_TEXT: Text = { purpose: "question", text: "Ready?" };

/** The embedder fails whatever it is sent, which is an outage under any name. */
export class EmbedderBroken extends ModelFailure {}

/** Embeds a batch. If that is refused, it finds the texts at fault, and gives the failure in place of their vectors. */
export async function embedEach(
  texts: readonly Text[],
  meter: Pick<Meter, "embed">,
): Promise<(Float32Array | ModelFailure)[]> {
  const embed = (some: readonly Text[]): Promise<Float32Array[] | ModelFailure> =>
    meter.embed(some).catch((error) => {
      if (error instanceof ModelFailure && OF_A_TEXT.includes(error.failure)) return error;
      throw error;
    });

  const together = await embed(texts);
  if (Array.isArray(together)) return together;
  const plain = await embed([PLAIN_TEXT]);
  if (!Array.isArray(plain)) throw new EmbedderBroken(plain.failure, plain.reason, plain.fix);
  const apart: (Float32Array[] | ModelFailure)[] = [];
  for (const text of texts) apart.push(await embed([text]));
  return apart.flat();
}
