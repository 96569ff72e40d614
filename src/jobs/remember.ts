import type { Asking } from "../law/answer.js";
import { type Embedding, embeddingOf } from "../mind/embedding.js";
import { type Retrieval, recall, type Scored } from "../mind/recall.js";
import { echoesAt, takeIn } from "../mind/stream.js";
import type { Text } from "../store/vector.js";
import type { Desk } from "./desk.js";
import type { Meter } from "./meter.js";

export interface Cue {
  line: string;
  /** A line that will come again has its vector kept. Any other is embedded afresh. */
  foreseen: boolean;
  /** How many ticks of the newest memories may be left out, if embedding them would cost a swap of models. */
  lag: number;
  retrieval: Retrieval;
}

/** What comes to a character's mind, and the tick up to which its memories were scored. */
export async function remember(
  desk: Desk,
  meter: Meter,
  { self, tick }: Asking,
  cue: Cue,
): Promise<{ top: Scored[]; through: number }> {
  const { vectors } = desk;
  const stream = await desk.stream(self);
  const asText = (text: string): Text => ({ purpose: "memory", text });
  const question: Text = { purpose: "question", text: cue.line };
  const due = stream.waiting.filter((memory) => memory.tick <= tick);

  const missing = await vectors.load([...due.map(({ text }) => asText(text)), ...(cue.foreseen ? [question] : [])]);
  const overdue = due.some((memory) => memory.tick <= tick - cue.lag && !vectors.get(asText(memory.text)));
  const swapsAnyway = !cue.foreseen || !vectors.get(question);
  if (missing.length > 0 && (overdue || swapsAnyway || (await desk.embedsWithoutSwap())))
    await vectors.make(missing, meter);
  const embedding = cue.foreseen ? vectors.get(question) : (await meter.embed([question])).map(embeddingOf)[0];

  takeIn(stream, tick, (text) => vectors.get(asText(text)));
  const through = Math.min(tick, (stream.waiting[0]?.tick ?? Infinity) - 1);
  return { top: recall(echoesAt(stream, through), embedding as Embedding, tick, cue.retrieval), through };
}
