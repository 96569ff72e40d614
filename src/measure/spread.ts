import { total } from "./round.js";

export interface Spread {
  least: number;
  median: number;
  most: number;
}

/** Values, each with how often it came. They may be in any order, and repeat. */
export type Histogram = [value: number, times: number][];

export function spreadOf(numbers: readonly number[]): Spread | null {
  return spreadOver(numbers.map((number) => [number, 1]));
}

export function spreadOver(histogram: Histogram): Spread | null {
  const last = total(histogram.map(([, times]) => times)) - 1;
  if (last < 0) return null;
  const sorted = histogram.toSorted(([a], [b]) => a - b);
  const at = (rank: number): number => {
    let passed = 0;
    const [value] = sorted.find(([, times]) => {
      passed += times;
      return passed > rank;
    }) as Histogram[number];
    return value;
  };
  return { least: at(0), median: (at(Math.floor(last / 2)) + at(Math.ceil(last / 2))) / 2, most: at(last) };
}
