import type { ControlledEvaluateInputItem, Token } from "node-llama-cpp";
import { type Branch, EndingTree, isOpen, shareOut } from "../../ending-tree.js";
import type { Scored, Scoring } from "../../model.js";
import { rawTokens, roomAfter } from "./generate.js";
import { type Sequences, unread } from "./sequence.js";

/** The passes over one prompt and one list of endings. */
interface Search {
  key: string;
  prompt: Token[];
  tree: EndingTree<Token>;
}

let search: Search | undefined;

/** Reads along the leading ending in one pass, which also prices the first token in which each other ending differs. */
export async function score(sequences: Sequences, scoring: Scoring): Promise<Scored> {
  const key = JSON.stringify([scoring.prompt, scoring.endings]);
  if (search?.key !== key) search = begin(sequences, scoring, key);
  const { prompt, tree } = search;
  const longest = prompt.length + Math.max(...tree.endings.map(({ length }) => length));
  roomAfter(longest, scoring.context);

  const started = performance.now();
  const sequence = await sequences.for(scoring, longest);
  const loaded = performance.now();

  const { pieces, branches } = tree.wayTo(scoring.lead);
  const known = branches.findIndex(isOpen);
  const tokens = known < 0 ? [] : await unread(sequence, [...prompt, ...pieces], prompt.length - 1 + known);
  // Reading a token predicts the next, so the last few tokens belong to the last few branches.
  const branchAt = (index: number): Branch<Token> | undefined => branches[branches.length - tokens.length + index];
  const outputs = await sequence.controlledEvaluate(tokens.map((token, index) => asking(token, branchAt(index))));
  for (const [index, output] of outputs.entries()) {
    const [branch, { logits, totalLogitWeight } = {}] = [branchAt(index), output?.next];
    if (!branch || !logits || !totalLogitWeight) continue;
    // The weight is a sum of exponentials of each logit less the greatest, which is the one that was selected.
    const total = Math.max(...logits.values()) + Math.log(totalLogitWeight);
    for (const [token, child] of branch.children) child.logProb = (logits.get(token) as number) - total;
    if (sequences.adapter) shareOut(branch);
  }

  const ms = performance.now() - loaded;
  const opening = scoring.lead === undefined;
  return {
    bounds: tree.bounds(),
    tokensIn: prompt.length,
    tokensOut: opening ? 0 : tokens.length,
    thinking: null,
    stop: "stop",
    spent: { load: loaded - started, prompt: opening ? ms : 0, output: opening ? 0 : ms },
  };
}

function begin({ model }: Sequences, scoring: Scoring, key: string): Search {
  const endings = scoring.endings.map((ending) => model.tokenize(ending, false, "trimLeadingSpace"));
  return { key, prompt: rawTokens(model, scoring.prompt), tree: new EndingTree(endings) };
}

function asking(token: Token, branch: Branch<Token> | undefined): ControlledEvaluateInputItem {
  if (!branch) return token;
  const filter = { tokens: [...branch.children.keys()], includeSelected: true };
  return [token, { generateNext: { logits: { filter }, totalLogitWeight: true } }];
}
