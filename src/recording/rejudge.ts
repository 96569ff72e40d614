import { nameOf } from "../game/view.js";
import { judge } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { type Refusal, refusalOf } from "../law/verdict.js";
import { answerIn } from "../run/news.js";
import type { Recording } from "./recording.js";

const EXAMPLES = 20;

/** "accepted", or the check that refused. */
type Counts = Record<string, number>;

export interface Rejudging {
  answers: number;
  before: Counts;
  after: Counts;
  changed: number;
  /** The first few that changed. */
  examples: { request: number; villager: string; tick: number; before: string; after: string; reason: string | null }[];
}

/** The arrival verdict on each plan answer, under the law that it met and under `amend`'s version of that. */
export async function rejudge({ header, exchanges }: Recording, amend: (law: Law) => Law): Promise<Rejudging> {
  const laws = new Map(header.runs.map(({ id, thinking }) => [id, [thinking.law, amend(thinking.law)]]));
  const result: Rejudging = { answers: 0, before: {}, after: {}, changed: 0, examples: [] };
  const word = (refusal: Refusal | undefined): string => refusal?.failed ?? "accepted";
  for await (const exchange of exchanges()) {
    const answered = answerIn(exchange);
    if (answered?.topic.kind !== "plan") continue;
    const [was, would] = (laws.get(exchange.run) ?? []).map((law) => refusalOf(judge(answered, law, header.cast)));
    const [before, after] = [word(was), word(would)];
    result.answers++;
    result.before[before] = (result.before[before] ?? 0) + 1;
    result.after[after] = (result.after[after] ?? 0) + 1;
    if (before === after || ++result.changed > EXAMPLES) continue;
    const villager = nameOf(header.cast, answered.self);
    result.examples.push({
      request: exchange.request,
      villager,
      tick: exchange.tick,
      before,
      after,
      reason: would?.reason ?? null,
    });
  }
  return result;
}
