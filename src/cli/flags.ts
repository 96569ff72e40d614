import { InvalidArgumentError } from "commander";
import type { Engine } from "../models/engine.js";

/** The flags that every command takes. */
export interface Common {
  config?: string;
  data?: string;
}

export interface ModelFlags {
  engine?: Engine;
  model?: string;
  embedModel?: string;
  pull?: boolean;
  deadline?: number;
}

export function whole(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function amount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of at least 0.");
}

export function rate(text: string): number {
  if (Number(text) >= 0.01 && Number(text) <= 10_000) return Number(text);
  throw new InvalidArgumentError("Give ticks a second, from 0.01 to 10000.");
}

export function pace(text: string): number | "max" {
  return text === "max" ? text : rate(text);
}

export function oneOf<Word extends string>(words: readonly Word[]): (text: string) => Word {
  return (text) => {
    if (words.includes(text as Word)) return text as Word;
    throw new InvalidArgumentError(`Choose from ${words.join(", ")}.`);
  };
}

export function listOf<Item>(parse: (text: string) => Item): (text: string) => Item[] {
  return (text) =>
    text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean)
      .map(parse);
}
