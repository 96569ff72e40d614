import { Fault, Misuse } from "../../base/errors.js";
import { requestLook } from "../../jobs/client.js";
import { cosineSpread } from "../../mind/cosine-spread.js";
import type { Store } from "../../store/store.js";
import { readCast } from "../../store/tables/cast.js";
import { currentModels } from "../../store/tables/run.js";
import { sampleVectors } from "../../store/tables/vector.js";
import type { ModelFlags } from "../flags.js";
import { type MomentFlags, momentOf, recallLines } from "../moment.js";
import { print, printJson } from "../print.js";
import { queueWithWorker } from "../queue-access.js";
import { openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

const LONGEST_QUESTION = 2000;

interface Flags extends Partial<MomentFlags>, ModelFlags {
  recency?: number;
  importance?: number;
  relevance?: number;
  product?: boolean;
  top?: number;
  spread?: boolean;
  json?: boolean;
}

export default function recall(flags: Flags, question: string | undefined): Promise<void> {
  if (flags.spread) return visit(flags, (store) => spread(store, flags));
  const { villager } = flags;
  if (villager === undefined || !question?.trim())
    throw new Misuse('give --villager and a question, as in: --villager Halla "Who took from me?"');
  if (question.length > LONGEST_QUESTION)
    throw new Misuse(`the question has ${question.length} characters, and the limit is ${LONGEST_QUESTION}.`);

  return visit(flags, async (store, closer) => {
    const { asking, settings } = await momentOf(store, { ...flags, villager });
    const usual = settings.retrieval;
    const {
      recency = usual.recency,
      importance = usual.importance,
      relevance = usual.relevance,
      top: k = usual.k,
      product,
    } = flags;
    const retrieval = { ...usual, recency, importance, relevance, k, product };
    const terminal = closer.adopt(openTerminal());
    const { queue, check } = await queueWithWorker(store, flags, terminal, closer, "private");
    const { top, grounding } = await requestLook(
      queue,
      { at: "recall", asking, settings: { ...settings, retrieval }, question },
      check,
    );
    if (flags.json) return printJson({ tick: asking.tick, retrieval, top, grounding });
    const formula = product
      ? "recency × importance × relevance"
      : `${recency} × recency + ${importance} × importance + ${relevance} × relevance`;
    terminal.print(
      `At tick ${asking.tick}, scored as ${formula}`,
      ...recallLines(top, grounding, await readCast(store.sql)),
    );
  });
}

async function spread({ sql }: Store, { json }: Flags): Promise<void> {
  const models = await currentModels(sql);
  const digest = models?.embed_digest ?? "";
  const found = cosineSpread(
    await sampleVectors(sql, digest, "question", 100),
    await sampleVectors(sql, digest, "memory", 1000),
  );
  if (!found) throw new Fault("this world has too few vectors to measure. Run it with a model for a minute first.");
  if (json) return printJson({ model: models?.embed_model, ...found });
  print(
    `With ${models?.embed_model}, a situation's cosines with this world's memories run from ${found.low.toFixed(2)} to ${found.high.toFixed(2)}: a spread of ${found.spread.toFixed(2)}.`,
    `A relevance weight of ${found.relevance.toFixed(1)} gives the question about the same say as age and weight. It is retrieval.relevance in thought.json.`,
  );
}
