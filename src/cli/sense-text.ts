import type { Score, Sense } from "../bench/sense.js";
import { percent, rounded, type Table, table } from "./print.js";

/** A contender's score. */
export interface Scored {
  name: string;
  sense: Sense;
}

/** `cases` says which pairs they were scored on. */
export function senseLines(scored: readonly Scored[], cases: string): string[] {
  return scored.length > 0 ? [`Sense, on ${cases}:`, ...table(...senseTable(scored))] : [];
}

/** The scores of one or more contenders on the same pairs, side by side. */
export function senseTable(scored: readonly Scored[]): Table {
  const first = (scored[0] as Scored).sense;
  const row = (name: string, cell: (sense: Sense) => string, chance = ""): string[] => [
    name,
    ...scored.map(({ sense }) => cell(sense)),
    chance,
  ];
  const pairs = (name: string, pick: (sense: Sense) => Score): string[] =>
    row(name, (sense) => outOf(pick(sense).right, pick(sense).pairs), percent(pick(first).chance));
  const split = (by: "by_kind" | "by_game", word: string): string[][] =>
    first[by].map(({ name }, at) => pairs(`  ${word} ${name}`, (sense) => sense[by][at] as Score));
  const rows = [
    pairs("pairs right", (sense) => sense),
    ...split("by_kind", "kind"),
    ...split("by_game", "game"),
    row("single sides right", (sense) => outOf(sense.sides_right, 2 * sense.pairs)),
    row("answers refused", (sense) => outOf(sense.sides_refused, 2 * sense.pairs)),
    row("a first choice, median ms", (sense) => rounded(sense.median_ms)),
    row("a first choice, mean ms", (sense) => rounded(sense.mean_ms)),
  ];
  return [["", ...scored.map(({ name }) => name), "chance"], rows];
}

export function missLines({ name, sense }: Scored): string[] {
  return sense.misses.length > 0 ? [`${name} missed:`, ...table(...missTable(sense))] : [`${name} missed none.`];
}

export function missTable({ misses }: Sense): Table {
  const rows = misses.flatMap(({ game, kind, about, sides }) =>
    sides.flatMap(({ did, right, expected }, at) =>
      right ? [] : [[game, kind, about, at + 1, did, expected.join(" or ")]],
    ),
  );
  return [["game", "kind", "pair", "side", "did", "expected"], rows];
}

function outOf(part: number, all: number): string {
  return `${part} of ${all} (${Math.round((100 * part) / all)}%)`;
}
