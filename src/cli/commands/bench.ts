import { writeFileSync } from "node:fs";
import { csv } from "../../base/csv.js";
import { Misuse } from "../../base/errors.js";
import { evenlyFrom, readCases, SHIPPED_CASES } from "../../bench/cases.js";
import { type Contender, type Findings, runStudy } from "../../bench/study.js";
import { readSettings } from "../../config/config.js";
import type { Engine } from "../../models/engine.js";
import { againstReference, contenderName, type Named, trialLines } from "../bench-text.js";
import type { Common, ModelFlags } from "../flags.js";
import { writeBench } from "../html/bench.js";
import { checkWritable } from "../html/document.js";
import { bar, print, printJson, rounded } from "../print.js";
import { missLines, type Scored, senseLines } from "../sense-text.js";
import { interruption, openTerminal } from "../terminal.js";
import { villageGame } from "../village.js";

interface Flags extends Common, ModelFlags {
  profiles: string[];
  models?: string[];
  engines?: Engine[];
  seeds: number[];
  ticks: number;
  villagers?: number;
  talk?: boolean;
  /** Whether to score sense. */
  probe: boolean;
  cases?: string[];
  pairs?: number;
  misses?: boolean;
  csv?: string;
  html?: string;
  json?: boolean;
}

const CSV_COLUMNS = [
  ...[
    "profile",
    "model",
    "talk",
    "seed",
    "villagers",
    "tick",
    "pace",
    "horizon",
    "round_ticks",
    "round.round_seconds",
    "round.plan_ms",
  ],
  ...["load", "embed", "prompt", "output", "talk", "failed", "rest"].map((part) => `round.split_ms.${part}`),
  ...[
    "round.capacity",
    "gap_median",
    "gap_worst",
    "age_median",
    "on_plan_share",
    "active_share",
    "acceptance",
    "accepted",
    "refused",
  ],
  ...["failed_calls", "digest", "quantization", "server", "processor", "config_sha256"],
  ...["commonest_plan.share", "arrival_share", "due_refused_share", "verbs_used"],
  ...["pairs", "right", "chance", "median_ms", "mean_ms"].map((figure) => `sense.${figure}`),
];

export default async function bench(flags: Flags): Promise<void> {
  const { config, seeds, ticks, villagers } = flags;
  const contenders = contendersOf(flags);
  if (contenders.length === 0 || seeds.length === 0)
    throw new Misuse("give at least one profile, model, engine and seed.");
  if (ticks === 0 && !flags.probe) throw new Misuse("--ticks 0 with --no-probe leaves nothing to measure. Drop one.");
  const pairs = flags.probe
    ? evenlyFrom(readCases(flags.cases ?? [SHIPPED_CASES], config), flags.pairs ?? Infinity)
    : [];
  const writeCsv = (rows: object[], flag: string): unknown =>
    flags.csv && writeFileSync(flags.csv, rows.length > 0 ? csv(rows, CSV_COLUMNS, true) : "", { flag });
  // A path that cannot be written is better found now than after the study.
  writeCsv([], "a");
  checkWritable(flags.html);

  const terminal = openTerminal();
  const { log } = terminal;
  let current = { task: "", since: 0 };
  const findings = await runStudy(
    {
      contenders,
      pairs,
      seeds,
      ticks,
      config,
      choice: terminal.choice(flags),
      game: (seed) => villageGame(config, { seed, villagers }),
    },
    {
      signal: interruption(),
      log,
      progress: (task, part) => {
        if (task !== current.task) current = { task, since: performance.now() };
        const seconds = ((performance.now() - current.since) / 1000 / part) * (1 - part);
        terminal.live(
          `${task} ${bar(part, 30)} about ${seconds > 90 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds)} s`} left`,
        );
      },
      firstEstimate: (rounds) =>
        log.info(
          `first estimate of the round, in ticks: ${contenders.map((one, at) => `${contenderName(one, contenders)} ${rounded(rounds[at])}`).join(", ")}`,
        ),
    },
  ).finally(terminal.close);

  writeCsv(findings.flatMap(csvRows), "w");
  const named = findings.map((one) => ({ ...one, name: contenderName(one.contender, contenders) }));
  const scored = named.flatMap(({ name, sense }) => (sense ? { name, sense } : []));
  const cases = flags.cases?.join(", ") ?? "the shipped model-labelled cases";
  if (flags.html) writeBench(flags.html, named, scored, cases);
  if (!flags.json) return printText(named, scored, cases, flags);
  const summary = findings.map((one) => ({
    ...one.contender,
    ...one.stamp,
    ...againstReference(one, findings),
    sense: one.sense,
  }));
  printJson({ runs: findings.flatMap(({ runs }) => runs), summary });
}

/** A profile that names its own engine, as `reference` does, runs once and on that. */
function contendersOf({ config, models, profiles, engine, engines, talk, ticks }: Flags): Contender[] {
  const enginesFor = (profile: string): (Engine | undefined)[] => {
    if (!engines) return [engine];
    const own = readSettings(config, profile, villageGame(config)).profile.engine;
    return own ? [own] : engines;
  };
  const talks = talk && ticks > 0 ? [false, true] : [false];
  return (models ?? [undefined]).flatMap((model) =>
    profiles.flatMap((profile) =>
      enginesFor(profile).flatMap((engine) => talks.map((talk) => ({ profile, model, engine, talk }))),
    ),
  );
}

/** A row for each run or, if no world was run, one for the contender. */
function csvRows({ contender, stamp, sense, runs }: Findings): object[] {
  return runs.length > 0 ? runs.map((run) => ({ ...run, sense })) : [{ ...contender, ...stamp, sense }];
}

function printText(named: readonly Named[], scored: readonly Scored[], cases: string, { misses, ticks }: Flags): void {
  const blocks = [
    senseLines(scored, cases),
    ...(misses ? scored.map(missLines) : []),
    ticks > 0 ? trialLines(named) : named.map(({ name, stamp }) => `${name}: ${stamp.model} on ${stamp.server}`),
  ];
  print(blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1));
}
