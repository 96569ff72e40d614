import type { Bound } from "./model.js";

/** A piece of an ending: a token, or a word. Its `logProb` is known once the model has read as far as its parent. */
export interface Branch<Piece> {
  logProb?: number;
  children: Map<Piece, Branch<Piece>>;
}

/** The endings of one prompt, with each common beginning held once, and what the passes so far have found of them. */
export class EndingTree<Piece> {
  readonly #root: Branch<Piece> = { children: new Map() };
  readonly #paths: Branch<Piece>[][];

  constructor(readonly endings: readonly (readonly Piece[])[]) {
    this.#paths = endings.map((ending) => this.#grow(ending));
  }

  /** What a pass reads to make the leading ending exact, and the branch that it stands at before and after each piece. */
  wayTo(lead = -1): { pieces: Piece[]; branches: Branch<Piece>[] } {
    const [pieces = [], branches = []] = [this.endings[lead], this.#paths[lead]];
    return { pieces: pieces.slice(0, -1), branches: [this.#root, ...branches.slice(0, -1)] };
  }

  bounds(): Bound[] {
    return this.#paths.map((path) => {
      const read = path.filter(({ logProb }) => logProb !== undefined).length / path.length;
      const logProb = path.reduce((sum, branch) => sum + (branch.logProb ?? 0), 0);
      return { logProb, exact: read === 1, read, last: path.at(-1)?.logProb };
    });
  }

  #grow(pieces: readonly Piece[]): Branch<Piece>[] {
    let branch = this.#root;
    return pieces.map((piece) => {
      const child = branch.children.get(piece) ?? { children: new Map() };
      branch.children.set(piece, child);
      branch = child;
      return child;
    });
  }
}

/** Whether the model has yet to say what may follow this branch. */
export function isOpen<Piece>({ children }: Branch<Piece>): boolean {
  return [...children.values()].some(({ logProb }) => logProb === undefined);
}

/**
 * An adapter was taught to choose, and not to guess a game's wording. So a word is as likely as its share among the words
 * that are on offer in its place. An ending's last piece keeps its own probability, which is the adapter's verdict.
 */
export function shareOut<Piece>({ children }: Branch<Piece>): void {
  const words = [...children.values()].filter((child) => child.children.size > 0);
  const offered = Math.log(words.reduce((sum, { logProb = 0 }) => sum + Math.exp(logProb), 0));
  for (const word of words) word.logProb = (word.logProb ?? 0) - offered;
}
