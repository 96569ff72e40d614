import type { BenchRun, Contender, Findings } from "../bench/study.js";
import { spreadOf } from "../measure/spread.js";
import { bar, percent, rounded, type Table, table } from "./print.js";
import { conductLines, fitLine, splitLines, verbTable } from "./report-text.js";

export type Named = Findings & { name: string };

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

/** How many times shorter the round and the gap are than those of `reference` on the same model. */
interface Ratios {
  round_ratio: number | null;
  gap_ratio: number | null;
  /** A ratio says little without this: a small model's answers to `reference` are nearly all refused. */
  reference_acceptance: number | null;
}

export function againstReference(one: Findings, all: readonly Findings[]): Ratios {
  const reference = all.find(
    ({ contender: { profile, model, talk } }) => profile === "reference" && model === one.contender.model && !talk,
  );
  const theirs = (figure: Figure): number | null => (reference && spread(reference, figure))?.median ?? null;
  const ratio = (figure: Figure): number | null => {
    const [longer, ours] = [theirs(figure), spread(one, figure)];
    return longer !== null && ours ? longer / ours.median : null;
  };
  return {
    round_ratio: ratio((run) => run.round_ticks),
    gap_ratio: ratio((run) => run.gap_median),
    reference_acceptance: theirs((run) => run.acceptance),
  };
}

/** The engine is named only if the contenders differ in it. */
export function contenderName({ profile, model, engine, talk }: Contender, all: readonly Contender[]): string {
  const where = all.some((other) => other.engine !== engine) && `on ${engine}`;
  return [profile, model, where, talk && "with talk"].filter(Boolean).join(" ");
}

/** The figures of the worlds that were run, side by side, and then the details of each. */
export function trialLines(all: readonly Named[]): string[] {
  return [...roundBars(all), "", ...table(...trialTable(all)), ...all.flatMap(medianRunLines)];
}

export function trialTable(all: readonly Named[]): Table {
  const each = (name: string, cell: (one: Findings) => string | undefined): (string | undefined)[] => [
    name,
    ...all.map(cell),
  ];
  const shorter = (name: string, key: "round_ratio" | "gap_ratio"): (string | undefined)[] =>
    each(`${name}, shorter than reference`, (one) => {
      const { [key]: ratio, reference_acceptance } = againstReference(one, all);
      return ratio?.toFixed(1).concat(`× (reference's acceptance ${percent(reference_acceptance)})`);
    });
  const figures = FIGURES.map(([name, figure, show]) =>
    each(name, (one) => {
      const found = spread(one, figure);
      return found
        ? show(found.median) + (one.runs.length > 1 ? ` (${show(found.least)} to ${show(found.most)})` : "")
        : undefined;
    }),
  );
  const rows = [...figures, shorter("round", "round_ratio"), shorter("gap", "gap_ratio")];
  return [["", ...all.map(({ name }) => name)], rows];
}

export function medianRound(one: Findings): number | undefined {
  return spread(one, (run) => run.round_ticks)?.median;
}

/** The run with the median round. */
export function medianRun({ runs }: Findings): BenchRun | undefined {
  return runs.toSorted((a, b) => (a.round_ticks ?? 0) - (b.round_ticks ?? 0))[Math.floor(runs.length / 2)];
}

function roundBars(all: readonly Named[]): string[] {
  const lengths = [...all.map(medianRound), all[0]?.runs[0]?.horizon];
  const longest = Math.max(...lengths.map((ticks) => ticks ?? 0));
  const rows = [...all.map(({ name }) => name), "horizon"].map((name, at) => [
    name,
    bar((lengths[at] ?? 0) / longest, 50),
    rounded(lengths[at]),
  ]);
  return table(["", "the round against the horizon", "ticks"], rows);
}

function medianRunLines(one: Named): string[] {
  const run = medianRun(one) as BenchRun;
  const where = run.round ? [...splitLines(run.round), fitLine(run.round, run.noun)] : [];
  return [
    "",
    `${one.name}: ${run.model} on ${run.server}, seed ${run.seed}`,
    run.meaning,
    ...where,
    ...conductLines(run),
    ...table(...verbTable(run)),
  ];
}
