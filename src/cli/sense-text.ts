import type { Score, Sense } from "../bench/sense.js";
import { percent, rounded, table } from "./print.js";

/** The scores of several contenders on the same pairs, side by side. `cases` says which pairs those were. */
export function senseLines(scored: readonly { name: string; sense: Sense }[], cases: string): string[] {
  const first = scored[0]?.sense;
  if (!first) return [];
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
  return [`Sense, on ${cases}:`, ...table(["", ...scored.map(({ name }) => name), "chance"], rows)];
}

export function missLines({ name, sense }: { name: string; sense: Sense }): string[] {
  const rows = sense.misses.flatMap(({ game, kind, about, sides }) =>
    sides.flatMap(({ did, right, expected }, at) =>
      right ? [] : [[game, kind, about, at + 1, did, expected.join(" or ")]],
    ),
  );
  if (rows.length === 0) return [`${name} missed none.`];
  return [`${name} missed:`, ...table(["game", "kind", "pair", "side", "did", "expected"], rows)];
}

function outOf(part: number, all: number): string {
  return `${part} of ${all} (${Math.round((100 * part) / all)}%)`;
}
