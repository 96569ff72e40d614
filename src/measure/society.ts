// Who did what to whom. The page and the HTML report both draw their grid from this.
import { total } from "./round.js";

/** The `what` of a spoken line. Any other is a verb's name, which has no space in it. */
export const LINE = "a line";

/** The dealings of a span of ticks. `from` is later than was asked for if the span held too many. */
export interface Society {
  from: number;
  to: number;
  /** Every kind that the game has, in a fixed order, so that each keeps its colour. `label` is such as "gives … food". */
  kinds: { what: string; label: string }[];
  /** How many dealings there were. */
  count: number;
  /** Those who had a part in the most, in the order of their ids, and how many more had a part in any. */
  people: Person[];
  left_out: number;
  /** Among those people. */
  pairs: { by: number; to: number; what: string; count: number }[];
  /** Newest first, each with the ledger row of its plan or line. */
  latest: { row: number; tick: number; words: string }[];
}

export interface Person {
  id: number;
  name: string;
}

/** All that one character did to another. */
export interface Cell {
  count: number;
  /** Such as "Ada to Bo: 3 × gives … food, 1 × watches …". */
  title: string;
  /** The cell is cut into a band for each kind. `from` and `to` are shares of its width. */
  bands: { colour: string; from: number; to: number }[];
}

/** Hues that stay apart on light and on dark. A game with more kinds goes round again. */
const HUES = [215, 140, 350, 42, 280, 180, 18, 85, 315, 245];

/** A row for each doer and a column for each other, both in the order of `people`. */
export function gridOf({ people, pairs, kinds }: Society): (Cell | undefined)[][] {
  const byPair = Map.groupBy(pairs, ({ by, to }) => `${by} ${to}`);
  const most = Math.max(...byPair.values().map((own) => total(own.map(({ count }) => count))));

  const cellOf = (by: Person, to: Person): Cell | undefined => {
    const own = byPair.get(`${by.id} ${to.id}`);
    if (!own) return undefined;
    const parts = kinds.flatMap((kind) =>
      own.filter(({ what }) => what === kind.what).map((part) => ({ ...kind, ...part })),
    );
    const upTo = (index: number): number => total(parts.slice(0, index).map(({ count }) => count));
    const count = upTo(parts.length);
    return {
      count,
      title: `${by.name} to ${to.name}: ${parts.map((part) => `${part.count} × ${part.label}`).join(", ")}`,
      bands: parts.map(({ what }, index) => ({
        colour: colourOf(kinds, what, count / most),
        from: upTo(index) / count,
        to: upTo(index + 1) / count,
      })),
    };
  };
  return people.map((by) => people.map((to) => cellOf(by, to)));
}

/** A kind's colour, which is paler for a `strength` below 1. */
export function colourOf(kinds: Society["kinds"], what: string, strength = 1): string {
  const hue = HUES[kinds.findIndex((kind) => kind.what === what) % HUES.length];
  return `hsl(${hue} 70% 55% / ${(0.25 + 0.6 * Math.sqrt(strength)).toFixed(2)})`;
}

/** What a grid covers, and how to read it. */
export function describeGrid({ count, from, to, left_out }: Society): string {
  const leftOut = left_out > 0 ? ` The ${left_out} with the fewest are left out.` : "";
  return `${count} ${count === 1 ? "dealing" : "dealings"} in ticks ${from} to ${to}. Each row is what one did to each of the others.${leftOut}`;
}
