import { medianRound, medianRun, type Named, trialTable } from "../bench-text.js";
import { percent } from "../print.js";
import { conductLines, fitLine, verbTable } from "../report-text.js";
import { missTable, type Scored, senseTable } from "../sense-text.js";
import { facts, folded, paragraphs, section, tableOf, writeDocument } from "./document.js";
import { type Bar, bars, type Colour } from "./figures.js";
import type { Content } from "./markup.js";
import { costBars, ticksBar, verdictOf } from "./report.js";

/** `cases` says which pairs the `scored` were scored on. */
export function writeBench(file: string, all: readonly Named[], scored: readonly Scored[], cases: string): void {
  const title = `bench: ${all.map(({ name }) => name).join(", ")}`;
  writeDocument(file, title, [senseSection(scored, cases), trialSection(all), all.map(contenderSection)]);
}

function senseSection(scored: readonly Scored[], cases: string): Content {
  const first = scored[0]?.sense;
  if (!first) return undefined;
  const shares = scored.map(({ name, sense }) => shareBar(name, sense.right / sense.pairs, "var(--green)"));
  return section(
    "Does it make sense?",
    paragraphs(`The share of pairs of situations in which both first acts are right, on ${cases}.`),
    bars("Pairs right", [...shares, shareBar("chance", first.chance, "var(--grey)")], 1),
    tableOf(senseTable(scored)),
    scored.map(
      ({ name, sense }) => sense.misses.length > 0 && folded(`What ${name} missed`, tableOf(missTable(sense))),
    ),
  );
}

function shareBar(label: string, share: number, colour: Colour): Bar {
  return { label, parts: [[share, colour]], note: percent(share) };
}

function trialSection(all: readonly Named[]): Content {
  const runs = all[0]?.runs ?? [];
  const [first] = runs;
  if (!first) return undefined;
  const rounds = all.flatMap((one) => {
    const ticks = medianRound(one);
    return ticks === undefined ? [] : ticksBar(one.name, ticks, "var(--blue)");
  });
  const seeds =
    runs.length > 1
      ? `Each figure is the median of ${runs.length} seeds, with its range.`
      : `The seed is ${first.seed}.`;
  return section(
    "Does it keep up?",
    paragraphs(
      `The round is the ticks that the model takes to get round all ${first.villagers}, here over ${first.tick} ticks. ${seeds}`,
    ),
    bars("The round against the horizon", [...rounds, ticksBar("the horizon", first.horizon, "var(--grey)")]),
    tableOf(trialTable(all)),
  );
}

function contenderSection(one: Named): Content {
  const { model, digest, quantization, server, processor, config_sha256 } = one.stamp;
  const run = medianRun(one);
  return section(
    one.name,
    run && [
      verdictOf(run),
      paragraphs(one.runs.length > 1 && `This is the run with the median round, on seed ${run.seed}.`),
      run.round && [costBars(run.round), paragraphs(fitLine(run.round, run.noun))],
      paragraphs(...conductLines(run)),
      tableOf(verbTable(run)),
    ],
    facts({ model, digest, quantization, server, processor, "settings' hash": config_sha256 }),
  );
}
