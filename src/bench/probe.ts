import type { Step } from "../game/verbs.js";
import { judgePlan } from "../law/kinds/plan.js";
import { isRefusal } from "../law/verdict.js";
import { compose, planSchema } from "../mind/prompt.js";
import type { MindSettings } from "../mind/settings.js";
import type { Generator } from "../models/model.js";
import { PAIRS, type Situation, WIDEST_VIEW } from "./probe-cases.js";

export interface ProbeScore {
  /** Pairs whose plans differed in the stated way. */
  followed: number;
  pairs: number;
  /** Control pairs whose plans stayed alike. */
  steady: number;
  controls: number;
  facts: { fact: string; held: number; of: number }[];
}

/**
 * Do plans follow the facts? Both of a pair are asked under one seed and one schema. A refused answer fails its pair.
 */
export async function probe(
  generator: Generator,
  settings: MindSettings,
  signal: AbortSignal,
  progress: (part: number) => void,
): Promise<ProbeScore> {
  const answers = new Map<string, string>();
  const planFor = async ({ cast, view, memories }: Situation): Promise<Step[] | undefined> => {
    const { prompt } = compose({ topic: { kind: "plan" }, self: 1, tick: 0, view }, memories, cast, settings);
    const question = { ...prompt, schema: planSchema(WIDEST_VIEW, cast, settings) };
    // Many pairs share a situation, and one seed gives it one answer.
    const answer = answers.get(prompt.prompt) ?? (await generator.generate(question, signal)).text;
    answers.set(prompt.prompt, answer);
    const judged = judgePlan(answer, settings.profile.form, settings.law, cast, { self: 1, view });
    return isRefusal(judged) ? undefined : judged.steps;
  };

  const held = new Set<(typeof PAIRS)[number]>();
  for (const [index, pair] of PAIRS.entries()) {
    const [first, second] = [await planFor(pair.first), await planFor(pair.second)];
    if (first && second && pair.holds(first, second)) held.add(pair);
    progress((index + 1) / PAIRS.length);
  }

  const score = (test: (pair: (typeof PAIRS)[number]) => boolean): { held: number; of: number } => ({
    held: [...held].filter(test).length,
    of: PAIRS.filter(test).length,
  });
  const [contrasts, controls] = [score(({ control }) => !control), score(({ control }) => control)];
  const facts = [...new Set(PAIRS.map(({ fact }) => fact))].map((fact) => ({
    fact,
    ...score((pair) => pair.fact === fact),
  }));
  return { followed: contrasts.held, pairs: contrasts.of, steady: controls.held, controls: controls.of, facts };
}
