import { writeFileSync } from "node:fs";
import { csv } from "../../base/csv.js";
import { Misuse } from "../../base/errors.js";
import { type BenchRun, runStudy } from "../../bench/study.js";
import { benchLines, contenderName, ratioToReference } from "../bench-text.js";
import type { Common, ModelFlags } from "../flags.js";
import { bar, print, printJson, rounded } from "../print.js";
import { interruption, openTerminal } from "../terminal.js";
import { villageGame } from "../village.js";

interface Flags extends Common, ModelFlags {
  profiles: string[];
  models?: string[];
  seeds: number[];
  ticks: number;
  villagers?: number;
  talk?: boolean;
  probe: boolean;
  csv?: string;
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
];

export default async function bench(flags: Flags): Promise<void> {
  const { config, seeds, ticks, villagers } = flags;
  const contenders = (flags.models ?? [undefined]).flatMap((model) =>
    flags.profiles.flatMap((profile) =>
      (flags.talk ? [false, true] : [false]).map((talk) => ({ profile, model, talk })),
    ),
  );
  if (contenders.length === 0 || seeds.length === 0) throw new Misuse("give at least one profile, model and seed.");
  const writeCsv = (runs: BenchRun[], flag: string): unknown =>
    flags.csv && writeFileSync(flags.csv, runs.length > 0 ? csv(runs, CSV_COLUMNS, true) : "", { flag });
  // A path that cannot be written is better found now than after the study.
  writeCsv([], "a");

  const terminal = openTerminal();
  const { log } = terminal;
  let current = { task: "", since: 0 };
  const findings = await runStudy(
    {
      contenders,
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
          `first estimate of the round, in ticks: ${contenders.map((one, at) => `${contenderName(one)} ${rounded(rounds[at])}`).join(", ")}`,
        ),
    },
  ).finally(terminal.close);

  const runs = findings.flatMap((one) => one.runs);
  writeCsv(runs, "w");
  if (!flags.json) return print(...benchLines(findings));
  const summary = findings.map((one) => ({
    ...one.contender,
    model: one.runs[0]?.model,
    round_ratio: ratioToReference(one, findings, (run) => run.round_ticks),
    gap_ratio: ratioToReference(one, findings, (run) => run.gap_median),
  }));
  printJson({ runs, summary });
}
