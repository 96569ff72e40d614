import type { Asking } from "../law/request.js";
import type { Embedding } from "../mind/embedding.js";
import { type Retrieval, recall, type Scored } from "../mind/recall.js";
import { groupsAt, type Stream, takeIn } from "../mind/stream.js";
import type { Text } from "../store/tables/vector.js";
import type { WorkerContext } from "./context.js";
import type { Meter } from "./meter.js";

export interface Cue {
  line: string;
  /** The line will be used again, so its vector is stored. Any other line is embedded each time. */
  foreseen: boolean;
  /** How many ticks of the newest memories may be left out, if embedding them would cost a swap of models. */
  lag: number;
  retrieval: Retrieval;
  /** No memory after this tick is ranked. */
  upTo?: number;
}

/** What comes to a character's mind, and the tick up to which its memories were scored. */
export async function remember(
  context: WorkerContext,
  meter: Meter,
  { self, tick }: Asking,
  cue: Cue,
): Promise<{ top: Scored[]; through: number; stream: Stream }> {
  const { vectors } = context;
  const stream = await context.stream(self);
  const asText = (text: string): Text => ({ purpose: "memory", text });
  const question: Text = { purpose: "question", text: cue.line };
  const due = stream.waiting.filter((memory) => memory.tick <= tick);

  const missing = await vectors.load([...due.map(({ text }) => asText(text)), ...(cue.foreseen ? [question] : [])]);
  const overdue = due.some((memory) => memory.tick <= tick - cue.lag && !vectors.get(asText(memory.text)));
  const swapsAnyway = !cue.foreseen || !vectors.get(question);
  if (missing.length > 0 && (overdue || swapsAnyway || (await context.embedsWithoutSwap())))
    await vectors.make(missing, meter);
  const embedding = cue.foreseen ? vectors.get(question) : await vectors.once(question, meter);

  takeIn(stream, tick, (text) => vectors.get(asText(text)));
  const through = Math.min(cue.upTo ?? tick, (stream.waiting[0]?.tick ?? Infinity) - 1);
  return { top: recall(groupsAt(stream, through), embedding as Embedding, tick, cue.retrieval), through, stream };
}
