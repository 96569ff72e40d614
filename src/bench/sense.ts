// Does a character do what its situation calls for? A pair counts only if the first act is right on both of its sides.
import { Misuse } from "../base/errors.js";
import type { Step } from "../game/verbs.js";
import { type Answering, answer } from "../jobs/answer.js";
import { labelsOf, stepSentence } from "../law/describe.js";
import { judgePlan } from "../law/kinds/plan.js";
import { optionsAfter } from "../law/options.js";
import type { Asking } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { isRefusal } from "../law/verdict.js";
import { compose, shownFor } from "../mind/prompt.js";
import type { MindSettings } from "../mind/settings.js";
import type { Cases, Pair, Situation } from "./cases.js";

/** How one side of a pair was answered. */
export interface Tried {
  /** The first act as a sentence, or the refusal of the answer. */
  did: string;
  right: boolean;
  /** The share of the options that are right. */
  chance: number;
  ms: number;
}

export interface TriedPair extends Pick<Pair, "kind" | "about"> {
  game: string;
  sides: Tried[];
}

/** Asks each side as a run would, with the profile's own temperature, under the seed that `tick` gives. */
export async function tryPair(
  model: Answering,
  cases: Cases,
  pair: Pair,
  settings: MindSettings,
  tick: number,
): Promise<TriedPair> {
  const inGame = { ...settings, law: { ...settings.law, verbs: cases.verbs, rules: cases.rules }, rewordings: [] };
  const { law } = inGame;
  const sides: Tried[] = [];
  for (const side of pair.sides) {
    const { cast, view, memories } = side;
    const asking: Asking = { topic: { kind: "plan" }, self: 1, tick, view };
    const chance = chanceOf(side, law, `${cases.file}: the pair "${pair.about}"`);
    const started = performance.now();
    const shown = shownFor(asking, [], memories, inGame);
    const { text } = await answer(model, compose(asking, shown, cast, inGame, model.tuned === true));
    const ms = performance.now() - started;
    const judged = judgePlan(text, law, asking);
    const step = isRefusal(judged) ? undefined : judged.steps[0];
    const did = step ? stepSentence(step, law.verbs, cast, view) : `refused by ${isRefusal(judged) && judged.failed}`;
    sides.push({ did, right: step !== undefined && isExpected(step, side, law), chance, ms });
  }
  return { game: cases.game, kind: pair.kind, about: pair.about, sides };
}

/** Throws if an expected act is not on offer, since no model could then get it right. */
export function chanceOf(side: Situation, law: Law, source: string): number {
  const steps = optionsAfter([], { ...side, law, self: 1, mentions: "" }).map(({ steps }) => steps[0] as Step);
  const missing = side.expect.find((act) => !steps.some((step) => isExpected(step, { ...side, expect: [act] }, law)));
  if (missing) throw new Misuse(`${source} expects ${JSON.stringify(missing)}, which is not among its options.`);
  return steps.filter((step) => isExpected(step, side, law)).length / steps.length;
}

function isExpected(step: Step, { cast, view, expect }: Situation, { verbs }: Law): boolean {
  const labels = labelsOf(step, verbs, cast, view);
  return expect.some(
    ({ verb, ...args }) =>
      verb === step.verb && Object.entries(args).every(([name, value]) => labels[name] === String(value)),
  );
}
