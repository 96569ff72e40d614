import type { BenchRun, Findings } from "../bench/study.js";
import { spreadOf } from "../measure/spread.js";
import { bar, percent, rounded, table } from "./print.js";
import { fitLine, splitLines, verbLines } from "./report-text.js";

type Figure = (run: BenchRun) => number | null | undefined;

const FIGURES: [name: string, figure: Figure, show: (value: number) => string][] = [
  ["cost of a plan, ms", (run) => run.round?.plan_ms, rounded],
  ["round, ticks", (run) => run.round_ticks, rounded],
  ["median gap, ticks", (run) => run.gap_median, rounded],
  ["worst gap, ticks", (run) => run.gap_worst, rounded],
  ["median plan age, ticks", (run) => run.age_median, rounded],
  ["share at most", (run) => run.round?.share_at_most, percent],
  ["on-plan share", (run) => run.on_plan_share, percent],
  ["active share", (run) => run.active_share, percent],
  ["acceptance", (run) => run.acceptance, percent],
  ["capacity, villagers", (run) => run.round?.capacity, rounded],
];

function spread({ runs }: Findings, figure: Figure): ReturnType<typeof spreadOf> {
  return spreadOf(runs.flatMap((run) => figure(run) ?? []));
}

/** How many times shorter this figure is than that of `reference` on the same model. */
export function ratioToReference(one: Findings, all: readonly Findings[], figure: Figure): number | null {
  const reference = all.find(
    ({ contender: { profile, model, talk } }) => profile === "reference" && model === one.contender.model && !talk,
  );
  const [theirs, ours] = [reference && spread(reference, figure), spread(one, figure)];
  return theirs && ours ? theirs.median / ours.median : null;
}

export function contenderName({ profile, model, talk }: Findings["contender"]): string {
  return [profile, model, talk ? "with talk" : undefined].filter(Boolean).join(" ");
}

export function benchLines(all: readonly Findings[]): string[] {
  const names = all.map(({ contender }) => contenderName(contender));
  const each = (name: string, cell: (one: Findings) => string | undefined): (string | undefined)[] => [
    name,
    ...all.map(cell),
  ];
  const times =
    (figure: Figure) =>
    (one: Findings): string | undefined =>
      ratioToReference(one, all, figure)?.toFixed(1).concat("×");
  const figures = FIGURES.map(([name, figure, show]) =>
    each(name, (one) => {
      const found = spread(one, figure);
      return found
        ? show(found.median) + (one.runs.length > 1 ? ` (${show(found.least)} to ${show(found.most)})` : "")
        : undefined;
    }),
  );
  const rows = [
    ...figures,
    each(
      "round, shorter than reference",
      times((run) => run.round_ticks),
    ),
    each(
      "gap, shorter than reference",
      times((run) => run.gap_median),
    ),
  ];
  return [
    ...roundBars(all, names),
    "",
    ...table(["", ...names], rows),
    ...all.flatMap((one, at) => medianRunLines(one, names[at] ?? "")),
  ];
}

function roundBars(all: readonly Findings[], names: readonly string[]): string[] {
  const lengths = [...all.map((one) => spread(one, (run) => run.round_ticks)?.median), all[0]?.runs[0]?.horizon];
  const longest = Math.max(...lengths.map((ticks) => ticks ?? 0));
  const rows = [...names, "horizon"].map((name, at) => [
    name,
    bar((lengths[at] ?? 0) / longest, 50),
    rounded(lengths[at]),
  ]);
  return table(["", "the round against the horizon", "ticks"], rows);
}

/** The details of the run with the median round. */
function medianRunLines({ runs }: Findings, name: string): string[] {
  const run = runs.toSorted((a, b) => (a.round_ticks ?? 0) - (b.round_ticks ?? 0))[
    Math.floor(runs.length / 2)
  ] as BenchRun;
  const where = run.round ? [...splitLines(run.round), fitLine(run.round, run.noun)] : [];
  return ["", `${name}: ${run.model} on ${run.server}, seed ${run.seed}`, run.meaning, ...where, ...verbLines(run)];
}
