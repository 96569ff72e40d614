import type { Noun } from "../game/game.js";
import type { Report } from "../measure/report.js";
import { PARTS, type Round } from "../measure/round.js";
import type { Conduct } from "../measure/tally.js";
import { bar, megabytes, percent, rounded, table } from "./print.js";

const BAR = 40;

/** The round against the horizon, and how the cast fared. */
export function headline(report: Report): string[] {
  const { round, horizon } = report;
  const scale = Math.max(horizon, round?.round_ticks ?? 0);
  return [
    `Tick ${report.tick}: ${report.villagers} ${report.noun.many}, profile ${report.profile}, ${report.model ?? "no model"}`,
    report.meaning,
    ...(round
      ? [
          `  round    ${bar(round.round_ticks / scale, BAR)} ${rounded(round.round_ticks)} ticks (${round.round_seconds.toFixed(1)} s)`,
        ]
      : []),
    `  horizon  ${bar(horizon / scale, BAR)} ${horizon} ticks`,
    `  on plan ${percent(report.on_plan_share)} (at most ${percent(round?.share_at_most)}), active ${percent(report.active_share)}`,
    `  ${report.accepted} plans accepted, ${report.refused} refused, ${report.failed_calls} failed calls`,
  ];
}

export function splitLines({ plan_ms, split_ms }: Round): string[] {
  const parts = PARTS.filter((part) => split_ms[part] >= 0.5);
  return parts.map((part) => `  ${part.padEnd(8)} ${bar(split_ms[part] / plan_ms, BAR)} ${rounded(split_ms[part])} ms`);
}

export function fitLine(round: Round, noun: Noun): string {
  const workers = `${round.workers_that_fit} worker${round.workers_that_fit === 1 ? "" : "s"}`;
  return `Any one of these fits: ${round.capacity} ${round.capacity === 1 ? noun.one : noun.many}, ${round.pace_that_fits.toPrecision(2)} ticks a second, a horizon of ${round.horizon_that_fits}, or ${workers}.`;
}

export function verbLines({ verbs }: Pick<Report, "verbs">): string[] {
  return table(
    ["verb", "mix", "passed when due", "refused"],
    verbs.map(({ verb, mix, passed, refused }) => [verb, percent(mix), passed, refused]),
  );
}

/** A line for each figure that has had something to count. */
export function conductLines(report: Conduct & Pick<Report, "verbs">): string[] {
  const { commonest_plan, walks_finished, arrival_share, due_refused_share, verbs_used, verbs } = report;
  return [
    commonest_plan && `Commonest plan: "${commonest_plan.sequence}", ${percent(commonest_plan.share)} of all.`,
    arrival_share !== null && `Finished walks that arrived: ${percent(arrival_share)} of ${walks_finished}.`,
    due_refused_share !== null && `Steps refused when due: ${percent(due_refused_share)}.`,
    due_refused_share !== null && `Verbs used: ${verbs_used} of ${verbs.length}.`,
  ].filter((line) => typeof line === "string");
}

/** Everything under the headline, a block a subject. */
export function details(report: Report): string[][] {
  const { round, disk_bytes, disk_bytes_a_day } = report;
  const blocks = [
    round ? [`A plan costs ${rounded(round.plan_ms)} ms:`, ...splitLines(round), fitLine(round, report.noun)] : [],
    report.age_median === null
      ? []
      : [
          `Gap between one ${report.noun.one}'s plans: median ${rounded(report.gap_median)} ticks, worst ${rounded(report.gap_worst)}.`,
          `Plan age when adopted: median ${rounded(report.age_median)} ticks, worst ${rounded(report.age_worst)}.`,
        ],
    table(
      ["refused by", "on arrival", "when due"],
      report.refusals.map(({ check, on_arrival, when_due }) => [check, on_arrival, when_due]),
    ),
    conductLines(report),
    verbLines(report),
    table(
      ["talk", "accepted", "refused", "ticks of the round"],
      report.talk
        .filter(({ accepted, refused }) => accepted + refused > 0)
        .map((kind) => [kind.kind, kind.accepted, kind.refused, rounded(kind.round_ticks)]),
    ),
    table(["failed calls", "count"], Object.entries(report.failures)),
    table(
      ["ticks", "run", "profile", "round", "on plan", "active"],
      report.periods.map((one) => [
        `${one.from}-${one.to}`,
        one.run,
        one.profile,
        rounded(one.round_ticks),
        percent(one.on_plan_share),
        percent(one.active_share),
      ]),
    ),
    table(
      ["worker", "model", "plans a minute", "last sign of life", "state"],
      report.workers.map((one) => [
        one.name,
        one.model,
        rounded(one.plans_a_minute),
        one.seen_at,
        one.alive ? (one.note ?? "working") : "stopped",
      ]),
    ),
  ];
  const growth = disk_bytes_a_day === null ? "" : `, growing by ${megabytes(disk_bytes_a_day)} a day of running`;
  return [...blocks.filter((lines) => lines.length > 1), [`Disk: ${megabytes(disk_bytes)}${growth}.`]];
}

export function villagerLines({ by_villager }: Report): string[] {
  return table(
    ["villager", "accepted", "refused", "on plan", "active", "median gap", "worst gap"],
    by_villager.map((one) => [
      one.villager,
      one.accepted,
      one.refused,
      percent(one.on_plan_share),
      percent(one.active_share),
      rounded(one.gap_median),
      rounded(one.gap_worst),
    ]),
  );
}
