// A short or common sentence is likely whatever the situation. So part of its log-probability in a blank scene, which is
// its prior, is taken off its score, and what is left says how well it suits this scene.
import type { Option } from "../law/options.js";
import { sentenceOf } from "../law/sentence.js";
import type { Scorer } from "./draw.js";
import type { Scene } from "./scene.js";

export const BLANK: Scene = { name: "Alex", persona: "", memories: [], facts: {}, sights: [{ name: "Sam" }] };
const BLANK_LABELS = { body: "Sam", cell: "garden", choice: "box", number: "2" };
/** Each new prior costs a pass of the model, so past this many options they go by the verb alone. */
const MOST_WEIGHED_APART = 48;
const MOST_KEPT = 10_000;

/** Each option as it would read in the blank scene. Everybody is the same person there, so that no name is favoured. */
export function blankSentences(options: readonly Option[]): string[] {
  const worded = (keeps: (type: string) => boolean): string[] =>
    options.map(({ verb, labels }) => {
      const args = Object.entries(verb.args);
      const blanks = args.map(([name, { type }]) => [name, keeps(type) ? labels[name] : BLANK_LABELS[type]]);
      return sentenceOf(verb, Object.fromEntries(blanks));
    });
  const apart = worded((type) => type !== "body");
  return new Set(apart).size <= MOST_WEIGHED_APART ? apart : worded(() => false);
}

/** The log-probability of each ending after `prompt`. Only those that are not in `known` are scored, and they are added. */
export async function priorsOf(
  score: Scorer,
  prompt: string,
  endings: readonly string[],
  known: Map<string, number>,
): Promise<number[]> {
  if (known.size > MOST_KEPT) known.clear();
  // In order, neighbours share their first words, which are then read once.
  const unknown = [...new Set(endings)].filter((ending) => !known.has(ending)).sort();
  for (const [lead, ending] of unknown.entries()) {
    const scores = await score(prompt, unknown, lead);
    known.set(ending, "bounds" in scores ? (scores.bounds[lead]?.logProb ?? 0) : 0);
  }
  return endings.map((ending) => known.get(ending) as number);
}
