// Makes a plan by having the model choose between plain sentences, one intention at a time.
import type { Step } from "../game/verbs.js";
import { writePlan } from "../law/forms/object.js";
import type { Chooser, Option } from "../law/options.js";
import { optionsAfter } from "../law/options.js";
import type { Chance, Drawing, Scorer } from "./draw.js";
import { draw } from "./draw.js";
import { asked, quotedAct } from "./examples.js";
import { BLANK, blankSentences, priorsOf } from "./priors.js";
import { AFTER_ACT, sceneText } from "./scene.js";

/** All that one plan is chosen from. */
export interface Choosing extends Pick<Drawing, "temperature" | "seed" | "exactly"> {
  chooser: Chooser;
  name: string;
  /** The whole text before the first act. */
  prompt: string;
  /** The step that has just been refused, as a sentence. It is not offered again at once. */
  refused?: string;
  /** Score this sentence exactly, however unlikely it is. */
  weigh?: string;
  /** Stop after this many intentions. */
  most?: number;
}

/** A model that can score. It is `tuned` if it has an adapter that was trained on our scenes. */
export interface ScoringModel {
  score: Scorer;
  tuned: boolean;
  /** For one that is not tuned: each sentence's log-probability in a blank scene. It is filled as it is needed. */
  priors: Map<string, number>;
}

/** One intention: what was chosen, out of how many options, and the likeliest of them. */
export interface Decision {
  chosen: string;
  offered: number;
  leading: (Chance & { sentence: string })[];
}

export interface Chosen {
  /** The steps in the object form or, if the server strayed from the options, its reply as it came. */
  answer: string;
  decisions: Decision[];
}

const LEADING_KEPT = 5;
/** How much of a sentence's prior is taken off, for a model that is not tuned. */
const PRIOR_SHARE = 0.8;
/**
 * A tuned model says whether an act fits only when it has read all of it. That tells more than how likely the act's words
 * are, which depends on how the game words it, so its log-odds count this many times as much.
 */
const FIT_WEIGHT = 2;
/** The search ends at an act that fits as `surely` as this, or after so many passes. A plan's first act matters most. */
const SEARCH = { first: { surely: 0.9, mostPasses: 12 }, later: { surely: 0.5, mostPasses: 4 } };

/** What is on offer for a plan's first act. */
export function firstOptions({ chooser, refused }: Pick<Choosing, "chooser" | "refused">): Option[] {
  const options = optionsAfter([], chooser);
  return options.length > 1 ? options.filter(({ sentence }) => sentence !== refused) : options;
}

/** A tuned model goes on for as long as it writes ", then". Any other is asked for one intention. */
export async function choosePlan(model: ScoringModel, choosing: Choosing): Promise<Chosen> {
  const chosen: Option[] = [];
  const decisions: Decision[] = [];
  let text = choosing.prompt;
  for (let options = firstOptions(choosing); options.length > 0;) {
    const drawing = { ...choosing, seed: choosing.seed + chosen.length / 100 };
    const including = [...options.keys()].find((at) => options[at]?.sentence === choosing.weigh);
    const endings = options.map(({ sentence }) => endingOf(sentence, choosing.name, model.tuned));
    const correction = model.tuned
      ? byVerdict(options, chosen.length === 0)
      : { bonuses: () => bonusesFor(options, model) };
    const drawn = await draw(model.score, text, endings, { ...drawing, ...correction, including });
    if ("stray" in drawn) return { answer: drawn.stray, decisions };

    const option = options[drawn.index] as Option;
    chosen.push(option);
    const leading = leadingOf(options, drawn.chances, [option.sentence, choosing.weigh]);
    decisions.push({ chosen: option.sentence, offered: options.length, leading });
    text += endings[drawn.index];
    if (chosen.length === choosing.most) break;
    options = model.tuned ? optionsAfter(chosen, choosing.chooser) : [];
    options = options.filter(({ sentence }) => sentence !== choosing.refused);
    if (options.length === 0 || !(await goesOn(model, text, drawing))) break;
    text += AFTER_ACT.more;
  }
  const steps = chosen.flatMap(({ steps, sentence }) => steps.map((step): [Step, string] => [step, sentence]));
  return { answer: writePlan(steps), decisions };
}

function endingOf(sentence: string, name: string, tuned: boolean): string {
  return tuned ? ` ${sentence}${AFTER_ACT.fits}` : quotedAct(name, sentence);
}

/** A verdict can send the search on to more options, so it is heeded only for a first act, and for an act towards somebody. */
function byVerdict(options: readonly Option[], first: boolean): Pick<Drawing, "lastCounts" | "mostPasses"> {
  const heeded = options.map(({ verb }) => first || Object.values(verb.args).some(({ type }) => type === "body"));
  const { surely, mostPasses } = first ? SEARCH.first : SEARCH.later;
  const shortfall = (fit: number): number => Math.min(0, logOdds(fit) - logOdds(Math.log(surely)));
  return { lastCounts: (fit, index) => (heeded[index] ? FIT_WEIGHT * shortfall(fit) : 0), mostPasses };
}

function logOdds(logProb: number): number {
  return logProb - Math.log(-Math.expm1(Math.min(0, logProb)));
}

async function goesOn({ score }: ScoringModel, text: string, { temperature, seed }: Drawing): Promise<boolean> {
  const drawn = await draw(score, text, [AFTER_ACT.end, AFTER_ACT.more], { temperature, seed });
  return "index" in drawn && drawn.index === 1;
}

/** The likeliest options, and those of the `kept` sentences. */
function leadingOf(options: readonly Option[], chances: readonly Chance[], kept: unknown[]): Decision["leading"] {
  return chances
    .map(({ probability, exact }, at) => ({
      sentence: (options[at] as Option).sentence,
      probability: Number(probability.toPrecision(3)),
      exact,
    }))
    .sort((a, b) => b.probability - a.probability)
    .filter(({ sentence }, rank) => rank < LEADING_KEPT || kept.includes(sentence));
}

async function bonusesFor(options: readonly Option[], { score, priors }: ScoringModel): Promise<number[]> {
  const prompt = asked(sceneText(BLANK), { kind: "plan", name: BLANK.name });
  const endings = blankSentences(options).map((sentence) => quotedAct(BLANK.name, sentence));
  return (await priorsOf(score, prompt, endings, priors)).map((prior) => -PRIOR_SHARE * prior);
}
