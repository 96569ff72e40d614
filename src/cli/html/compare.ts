import type { Both, Comparison } from "../../recording/compare.js";
import type { AskedAgain } from "../ask-again.js";
import {
  agreementOf,
  costTable,
  dealingsHeading,
  differingPairs,
  differingPlans,
  firstDifferences,
  partingOf,
  sumsOf,
} from "../compare-text.js";
import { rounded } from "../print.js";
import { paragraphs, section, tableOf, writeDocument } from "./document.js";
import { type Bar, bars, legend } from "./figures.js";
import { type Content, html } from "./markup.js";

const SIDES = ["var(--blue)", "var(--amber)"] as const;

export function writeComparison(file: string, comparison: Comparison, names: Both<string>): void {
  writeDocument(file, `compare: ${names.join(" and ")}`, [
    section(
      "Where they part",
      html`<p class="verdict">${partingOf(comparison)}</p>`,
      firstDifferences(comparison, names).map(tableOf),
    ),
    comparison.parted_at !== null && dealingSection(comparison, names),
  ]);
}

export function writeAskedAgain(file: string, asked: AskedAgain): void {
  const { stored, again } = asked;
  const names: Both<string> = ["stored", "again"];
  const costs = [stored, again].map(({ median_ms = 0 }, side) =>
    sideBar(names[side] as string, side, median_ms, " ms"),
  );
  const differing = differingPlans(asked);
  writeDocument(file, `compare: ${[stored, again].map(({ models }) => models.join(", ")).join(", and again on ")}`, [
    section("Where the choices differ", html`<p class="verdict">${agreementOf(asked)}</p>`, tableOf(differing)),
    section("What each side cost", bars("The median cost of a plan", costs), tableOf(costTable(asked))),
  ]);
}

function dealingSection(comparison: Comparison, names: Both<string>): Content {
  const { dealings } = comparison;
  const sums = sumsOf(dealings).flatMap(([what, first, second]) => [sideBar(what, 0, first), sideBar("", 1, second)]);
  const pairs = differingPairs(dealings, names);
  return section(
    "How their dealings differ",
    paragraphs(dealingsHeading(comparison), dealings.length === 0 && "None."),
    dealings.length > 0 && [
      legend([
        [names[0], SIDES[0]],
        [names[1], SIDES[1]],
      ]),
      bars("Dealings by kind, in each world", sums),
      tableOf(pairs) || paragraphs("They are the same for every pair."),
    ],
  );
}

function sideBar(label: string, side: number, value: number, unit = ""): Bar {
  return { label, parts: [[value, SIDES[side as 0 | 1]]], note: rounded(value) + unit };
}
