import { onArrival } from "../law/checks.js";
import type { Law } from "../law/rules.js";
import { refusalIn } from "../law/verdict.js";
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

/** Compares each plan's recorded verdict with the one that it would get under `amend`'s version of its run's law. */
export async function rejudge({ header, exchanges }: Recording, amend: (law: Law) => Law): Promise<Rejudging> {
  const laws = new Map(header.runs.map(({ id, settings }) => [id, amend(settings.law)]));
  const result: Rejudging = { answers: 0, before: {}, after: {}, changed: 0, examples: [] };
  for await (const { id: request, run, tick, asking, row, content } of exchanges()) {
    if (asking?.topic.kind !== "plan" || !row) continue;
    const was = refusalIn(row);
    // No law makes an answer parse, or saves a plan that a newer one overtook.
    const overtaken = was?.failed === "freshness" ? was : undefined;
    const would =
      content && "steps" in content
        ? (onArrival(content.steps, laws.get(run) as Law, { ...asking, grounding: row.grounding }) ?? overtaken)
        : was;
    const [before, after] = [was?.failed ?? "accepted", would?.failed ?? "accepted"];
    result.answers++;
    result.before[before] = (result.before[before] ?? 0) + 1;
    result.after[after] = (result.after[after] ?? 0) + 1;
    if (before === after || ++result.changed > EXAMPLES) continue;
    result.examples.push({ request, villager: row.villager, tick, before, after, reason: would?.reason ?? null });
  }
  return result;
}
