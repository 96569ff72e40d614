import type { ControlledEvaluateInputItem, Token } from "node-llama-cpp";
import type { Bound, Scored, Scoring } from "../../model.js";
import { rawTokens, roomAfter } from "./generate.js";
import { type Sequences, unread } from "./sequence.js";

/** The endings as a tree of tokens. A node's `logProb` is known once a pass has read as far as its parent. */
interface Node {
  logProb?: number;
  children: Map<Token, Node>;
}

/** What the passes over one prompt and one list of endings have found so far. */
interface Search {
  key: string;
  prompt: Token[];
  endings: Token[][];
  root: Node;
}

let search: Search | undefined;

/** Reads along the leading ending in one pass, which also prices the first token in which each other ending differs. */
export async function score(sequences: Sequences, scoring: Scoring): Promise<Scored> {
  const key = JSON.stringify([scoring.prompt, scoring.endings]);
  if (search?.key !== key) search = begin(sequences, scoring, key);
  const { prompt, endings, root } = search;
  const longest = prompt.length + Math.max(...endings.map(({ length }) => length));
  roomAfter(longest, scoring.context);

  const started = performance.now();
  const sequence = await sequences.for(scoring, longest);
  const loaded = performance.now();

  const lead = endings[scoring.lead ?? -1]?.slice(0, -1) ?? [];
  const nodes = [root, ...pathOf(root, lead)];
  const isOpen = ({ children }: Node): boolean => [...children.values()].some(({ logProb }) => logProb === undefined);
  const known = nodes.findIndex(isOpen);
  const tokens = known < 0 ? [] : await unread(sequence, [...prompt, ...lead], prompt.length - 1 + known);
  // Reading a token predicts the next, so the last few tokens belong to the last few nodes.
  const nodeAt = (index: number): Node | undefined => nodes[nodes.length - tokens.length + index];
  const outputs = await sequence.controlledEvaluate(tokens.map((token, index) => asking(token, nodeAt(index))));
  for (const [index, output] of outputs.entries()) {
    const { logits, totalLogitWeight } = output?.next ?? {};
    if (!logits || !totalLogitWeight) continue;
    // The weight is a sum of exponentials of each logit less the greatest, which is the one that was selected.
    const total = Math.max(...logits.values()) + Math.log(totalLogitWeight);
    const children = [...(nodeAt(index)?.children ?? [])];
    for (const [token, child] of children) child.logProb = (logits.get(token) as number) - total;
    if (sequences.adapter) shareOut(children.map(([, child]) => child));
  }

  const ms = performance.now() - loaded;
  const opening = scoring.lead === undefined;
  return {
    bounds: endings.map((ending) => boundOf(pathOf(root, ending))),
    tokensIn: prompt.length,
    tokensOut: opening ? 0 : tokens.length,
    thinking: null,
    stop: "stop",
    spent: { load: loaded - started, prompt: opening ? ms : 0, output: opening ? 0 : ms },
  };
}

/**
 * An adapter was taught to choose, and not to guess a game's wording. So a word is as likely as its share among the words
 * that are on offer in its place. An ending's last token keeps its own probability, which is the adapter's verdict.
 */
function shareOut(siblings: readonly Node[]): void {
  const words = siblings.filter(({ children }) => children.size > 0);
  const offered = Math.log(words.reduce((sum, { logProb = 0 }) => sum + Math.exp(logProb), 0));
  for (const word of words) word.logProb = (word.logProb ?? 0) - offered;
}

function begin({ model }: Sequences, scoring: Scoring, key: string): Search {
  const endings = scoring.endings.map((ending) => model.tokenize(ending, false, "trimLeadingSpace"));
  const root: Node = { children: new Map() };
  for (const ending of endings) pathOf(root, ending);
  return { key, prompt: rawTokens(model, scoring.prompt), endings, root };
}

/** The node of each token, made if it is not there. */
function pathOf(root: Node, tokens: readonly Token[]): Node[] {
  let node = root;
  return tokens.map((token) => {
    const child = node.children.get(token) ?? { children: new Map() };
    node.children.set(token, child);
    node = child;
    return child;
  });
}

function asking(token: Token, node: Node | undefined): ControlledEvaluateInputItem {
  if (!node) return token;
  const filter = { tokens: [...node.children.keys()], includeSelected: true };
  return [token, { generateNext: { logits: { filter }, totalLogitWeight: true } }];
}

function boundOf(path: readonly Node[]): Bound {
  const read = path.filter(({ logProb }) => logProb !== undefined).length / path.length;
  return {
    logProb: path.reduce((sum, { logProb = 0 }) => sum + logProb, 0),
    exact: read === 1,
    read,
    last: path.at(-1)?.logProb,
  };
}
