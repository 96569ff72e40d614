// An adapter goes on from plain text, so no schema can force its words. Instead Ollama is asked for the likeliest next
// tokens at each place where the endings part, and once more for the verdict.
import { type Branch, EndingTree, isOpen, shareOut } from "../ending-tree.js";
import type { Answer, Generator, Spent } from "../model.js";
import type { Question } from "../question.js";
import { type LogProb, logProbOfStart } from "./score.js";

/** One call, for one token. */
export type NextTokens = (question: Question, signal: AbortSignal) => Promise<Answer & { likeliest: LogProb[] }>;

export function wordScorer(next: NextTokens): Generator["score"] {
  let search: { key: string; tree: EndingTree<string> } | undefined;
  return async ({ endings, lead, ...question }, signal) => {
    const key = JSON.stringify([question.prompt, endings]);
    if (search?.key !== key) search = { key, tree: new EndingTree(endings.map(wordsOf)) };
    const { tree } = search;
    const { pieces, branches } = tree.wayTo(lead);
    const calls: Answer[] = [];
    for (const [at, branch] of branches.entries()) {
      if (!isOpen(branch)) continue;
      const prompt = question.prompt + pieces.slice(0, at).join("");
      const call = hasOneWord(branch) ? undefined : await next({ ...question, prompt, limit: 1, stop: [] }, signal);
      for (const [word, child] of branch.children) child.logProb = logProbOfStart(word, call?.likeliest ?? []);
      shareOut(branch);
      if (call) calls.push(call);
    }
    const total = (part: keyof Spent): number => calls.reduce((sum, { spent }) => sum + spent[part], 0);
    return {
      bounds: tree.bounds(),
      tokensIn: calls[0]?.tokensIn ?? 0,
      tokensOut: calls.length,
      thinking: null,
      stop: "stop",
      spent: { load: total("load"), prompt: total("prompt"), output: total("output") },
    };
  };
}

/** Each word keeps the space before it, as a token does. */
function wordsOf(ending: string): string[] {
  return ending.split(/(?=[ ,])/);
}

/** The only word on offer has the whole share, so the model need not be asked. */
function hasOneWord({ children }: Branch<string>): boolean {
  return children.size === 1 && [...children.values()].every((word) => word.children.size > 0);
}
