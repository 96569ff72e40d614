// Draws one of several endings of a text by the model's probabilities, while scoring as few of them as it can.

/** An ending's log-probability or, until it is `exact`, the most that this can be. */
export interface Bound {
  logProb: number;
  exact: boolean;
  /** The share of the ending that has been read, if the back end can tell. */
  read?: number;
  /** The part of `logProb` that is its last token's, if the back end can tell. */
  last?: number;
}

/**
 * A bound for every ending. A back end for which passes are dear says which one it has `picked`, and that stands. A server
 * that gives no probabilities gives its `reply`, which should be one of them.
 */
export type Scores = { bounds: Bound[]; picked?: number } | { reply: string };

/** One pass of the model. It makes the bound of `lead` exact, and with no `lead` it reads as little as it can. */
export type Scorer = (text: string, endings: readonly string[], lead?: number) => Promise<Scores>;

export interface Drawing {
  /** 0 always takes the likeliest. */
  temperature: number;
  seed: number;
  /** Something to add to each ending's log-probability. It is not asked for if the server makes the choice. */
  bonuses?(): Promise<number[]>;
  /** What an ending's last token counts for, in place of its log-probability. It is never above 0. */
  lastCounts?(logProb: number, index: number): number;
  /** When the model likes no ending, their bounds say little. The best that this many passes have scored is taken. */
  mostPasses?: number;
  /** Also score this many of the likeliest exactly, for a person to read. */
  exactly?: number;
  /** Also score this ending exactly, however unlikely it is. */
  including?: number;
}

/** An ending's share of the probability. Unless it is `exact`, the search stopped early and this is an estimate. */
export interface Chance {
  probability: number;
  exact: boolean;
}

/** `index` is the ending that was drawn. A `stray` reply is none of them. */
export type Drawn = { index: number; chances: Chance[] } | { stray: string };

const MOST_PASSES = 16;

/**
 * Adding Gumbel noise to each score and taking the best is a fair draw. A beginning's log-probability bounds that of every
 * ending with that beginning, so only the leader needs scoring further, until the leader is exact.
 */
export async function draw(score: Scorer, text: string, endings: readonly string[], drawing: Drawing): Promise<Drawn> {
  const first = await score(text, endings);
  if ("reply" in first) {
    const index = endings.indexOf(first.reply);
    return index < 0 ? { stray: first.reply } : { index, chances: [] };
  }
  const { temperature, seed, lastCounts, mostPasses = MOST_PASSES, exactly = 0, including } = drawing;
  const { picked } = first;
  const bonuses = (picked === undefined && (await drawing.bonuses?.())) || [];
  const noise = endings.map((ending) => temperature * gumbel(seed, ending));
  let { bounds } = first;
  // A bonus is earned as the ending is read. Otherwise every long ending would lead until it had been read to its end.
  const scoreAt = (index: number): number => {
    const { logProb, exact, read = 1, last = 0 } = bounds[index] as Bound;
    return logProb + read * (bonuses[index] ?? 0) + (exact && lastCounts ? lastCounts(last, index) - last : 0);
  };
  const noisy = (index: number): number => scoreAt(index) + (noise[index] as number);
  const ranked = (by: (index: number) => number): number[] => [...endings.keys()].sort((a, b) => by(b) - by(a));
  const isExact = (index: number): boolean => (bounds[index] as Bound).exact;

  const open = async (lead: number): Promise<void> => {
    const next = await score(text, endings, lead);
    if ("bounds" in next) bounds = bounds.map((bound, index) => tighter(bound, next.bounds[index] as Bound));
  };
  const settle = async (by: (index: number) => number, leaders: number): Promise<void> => {
    for (let pass = 0; pass < mostPasses * leaders; pass++) {
      const lead = ranked(by)
        .slice(0, leaders)
        .find((index) => !isExact(index));
      if (lead === undefined) return;
      await open(lead);
    }
  };

  if (picked === undefined) await settle(noisy, 1);
  const index = picked ?? ranked(noisy).find(isExact) ?? (ranked(noisy)[0] as number);
  await settle(scoreAt, exactly);
  if (including !== undefined && !isExact(including)) await open(including);
  const best = Math.max(...bounds.map((_, at) => scoreAt(at)));
  const weights = bounds.map((_, at) => Math.exp(scoreAt(at) - best));
  const total = weights.reduce((sum, weight) => sum + weight);
  return { index, chances: weights.map((weight, at) => ({ probability: weight / total, exact: isExact(at) })) };
}

function tighter(a: Bound, b: Bound): Bound {
  return a.exact || (!b.exact && a.logProb < b.logProb) ? a : b;
}

/** It goes by the ending's text and not by its place in the list, so the order of the options changes no draw. */
function gumbel(seed: number, ending: string): number {
  return -Math.log(-Math.log(lot(seed, ending)));
}

/** A number between 0 and 1, both left out, that depends on nothing but the seed and the text. */
export function lot(seed: number, text: string): number {
  let bits = 0x811c9dc5;
  for (const letter of `${seed} ${text}`) bits = Math.imul(bits ^ (letter.codePointAt(0) as number), 0x01000193);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
}
