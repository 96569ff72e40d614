import type { Character } from "../game/view.js";
import type { Asking } from "../law/request.js";
import { compose } from "../mind/prompt.js";
import type { Memory } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import { type Answering, answer } from "./answer.js";

const LEADERS_SCORED = 3;

/** What becomes of a choice when one thing is left out of its scene. */
export interface Influence {
  without: string;
  /** The probability that the chosen act then has. */
  probability: number;
  /** The likeliest act then. */
  likeliest: string;
}

/** Scores a plan's first act again with nothing left out, and then without each memory and fact. The weightiest come first. */
export async function influencesOn(
  chosen: string,
  model: Answering,
  { asking, shown, cast, settings }: { asking: Asking; shown: Memory[]; cast: Character[]; settings: MindSettings },
): Promise<{ probability: number; influences: Influence[] } | undefined> {
  const rescore = async (changed: Asking, memories: readonly Memory[]): Promise<Omit<Influence, "without">> => {
    const composed = compose(changed, memories, cast, settings, model.tuned === true);
    const { decisions: [first] = [] } = await answer(model, composed, {
      most: 1,
      weigh: chosen,
      exactly: LEADERS_SCORED,
    });
    const { leading = [] } = first ?? {};
    const probability = leading.find(({ sentence }) => sentence === chosen)?.probability ?? Number.NaN;
    return { probability, likeliest: leading[0]?.sentence ?? "" };
  };
  const { probability } = await rescore(asking, shown);
  if (Number.isNaN(probability)) return undefined;

  const influences: Influence[] = [];
  for (const memory of shown) {
    const others = shown.filter((other) => other !== memory);
    influences.push({ without: memory.text, ...(await rescore(asking, others)) });
  }
  for (const [name, value] of Object.entries(asking.view.facts ?? {})) {
    const { [name]: _leftOut, ...facts } = asking.view.facts ?? {};
    const changed = { ...asking, view: { ...asking.view, facts } };
    influences.push({ without: `${name}: ${value}`, ...(await rescore(changed, shown)) });
  }
  const moved = (one: Influence): number => Math.abs(one.probability - probability);
  return { probability, influences: influences.sort((a, b) => moved(b) - moved(a)) };
}
