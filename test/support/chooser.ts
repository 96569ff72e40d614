// How the stand-in chooses between sentences: a tiny language model that knows only them, and reports as Ollama does.

/** A script's choice: the first option that matches, or the odds of each option that contains one of these words. */
export type Choice = { choose: string | RegExp } | { odds: Record<string, number> };

/** The weight of each answer that is allowed, as JSON text. */
export type Leaning = Map<string, number>;

interface LogProb {
  token: string;
  logprob: number;
}

/** So unlikely that no draw ever takes it. */
const NEVER = 1e-20;
const TOP_LOGPROBS = 20;

export function leaningOf(choice: Choice, options: readonly string[]): Leaning {
  const weightOf = (option: string): number | undefined => {
    if ("odds" in choice) return Object.entries(choice.odds).find(([words]) => option.includes(words))?.[1];
    const { choose } = choice;
    const first = options.find((one) => (typeof choose === "string" ? one.includes(choose) : choose.test(one)));
    return option === first ? 1 : undefined;
  };
  if (!options.some(weightOf)) throw new Error(`${Object.values(choice)} is not among ${options.join(" ")}`);
  return new Map(options.map((option) => [JSON.stringify(option), weightOf(option) ?? NEVER]));
}

export function likeliest(leaning: Leaning): string {
  return [...leaning].reduce((best, other) => (other[1] > best[1] ? other : best))[0];
}

/** Each token of `written`, with its log-probability and the likeliest tokens in its place. */
export function logProbsOf(written: string, leaning: Leaning): (LogProb & { top_logprobs: LogProb[] })[] {
  const known = leaning.has(written) ? leaning : new Map([[written, 1]]);
  let going = [...known].map(([answer, weight]) => ({ tokens: tokensOf(answer), weight }));
  return tokensOf(written).map((token, at) => {
    const total = going.reduce((sum, { weight }) => sum + weight, 0);
    const shares = new Map([["\n", NEVER]]);
    for (const { tokens, weight } of going) {
      const next = tokens[at] as string;
      shares.set(next, (shares.get(next) ?? 0) + weight / total);
    }
    going = going.filter(({ tokens }) => tokens[at] === token);
    const all = [...shares].map(([other, share]) => ({ token: other, logprob: Math.log(share) }));
    const top_logprobs = all.sort((a, b) => b.logprob - a.logprob).slice(0, TOP_LOGPROBS);
    return { token, logprob: Math.log(shares.get(token) as number), top_logprobs };
  });
}

function tokensOf(text: string): string[] {
  return text.match(/ ?[\p{L}\p{N}]+|./gsu) ?? [];
}
