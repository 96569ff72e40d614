import type { Noun } from "../game/game.js";
import { withLedgerName } from "../game/names.js";
import { describeHistory } from "../measure/history.js";
import { describeLoop, LOOP_ADVICE } from "../measure/loops.js";
import type { Report } from "../measure/report.js";
import { PARTS, type Round } from "../measure/round.js";
import { describeSpan } from "../measure/span.js";
import type { Conduct } from "../measure/tally.js";
import { bar, megabytes, percent, rounded, type Table, table } from "./print.js";

const BAR = 40;
const MOST_LOOPS = 5;

/** The verdict, and how the cast fared. Each group of figures follows the span that it covers. */
export function headline(report: Report): string[] {
  const advice = adviceOf(report);
  return [
    `Tick ${report.tick}: ${castOf(report)}, profile ${report.profile}, ${report.model ?? "no model"}`,
    ...(report.history.id > 1 ? [`This is ${describeHistory(report.history)}.`] : []),
    report.meaning,
    ...(advice ? [advice] : []),
    ...roundLines(report),
    `Over ${scopeOf(report)}:`,
    `  on plan ${percent(report.on_plan_share)}, active ${percent(report.active_share)}`,
    `  ${report.accepted} plans accepted, ${report.refused} refused, ${report.failed_calls} failed calls`,
    ...loopLines(report),
  ];
}

export function castOf({ villagers, noun, driven_by_game: driven }: Report): string {
  const others = driven.length > 0 ? ` (and ${driven.length} that the game drives)` : "";
  return `${villagers} ${villagers === 1 ? noun.one : noun.many}${others}`;
}

export function adviceOf({ advice }: Report): string | null {
  return advice && advice.charAt(0).toUpperCase() + advice.slice(1);
}

function roundLines({ round, round_span, plan_ticks, horizon }: Report): string[] {
  if (!round || !round_span) return [];
  const scale = Math.max(horizon, round.round_ticks);
  const line = (name: string, ticks: number, note: string): string =>
    `  ${name.padEnd(8)} ${bar(ticks / scale, BAR)} ${rounded(ticks)} ticks ${note}`;
  return [
    `Over ${describeSpan(round_span)}:`,
    line("round", round.round_ticks, `(${round.round_seconds.toFixed(1)} s)`),
    ...(plan_ticks === null ? [] : [line("a plan", plan_ticks, "on average")]),
    line("horizon", horizon, `(on plan at most ${percent(round.share_at_most)})`),
  ];
}

export function scopeOf({ runs, from_tick, to_tick }: Report): string {
  return `ticks ${from_tick} to ${to_tick} of ${runs.length === 1 ? `run ${runs[0]}` : `all ${runs.length} runs`}`;
}

function loopLines({ loops }: Report): string[] {
  if (loops.length === 0) return [];
  const more = loops.length - MOST_LOOPS;
  return [
    "In a loop:",
    ...loops.slice(0, MOST_LOOPS).map((loop) => `  ${describeLoop(loop)}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
    `  ${LOOP_ADVICE}`,
  ];
}

function costLines({ round, round_span, whole_run, noun }: Report): string[] {
  if (!round || !round_span) return [];
  const whole = whole_run.round_span;
  return [
    `A plan costs ${rounded(round.plan_ms)} ms, over ${describeSpan(round_span)}:`,
    ...splitLines(round),
    fitLine(round, noun),
    ...(whole ? [`Over all of run ${whole.run}, the round was ${rounded(whole_run.round?.round_ticks)} ticks.`] : []),
  ];
}

function diskLines({ disk_bytes, disk_parts, disk_bytes_a_day }: Report): string[] {
  const growth = disk_bytes_a_day === null ? "" : `, growing by ${megabytes(disk_bytes_a_day)} a day of running`;
  const parts = Object.entries(disk_parts).map(
    ([part, bytes]) => `  ${part.replaceAll("_", " ").padEnd(16)}${megabytes(bytes).padStart(10)}`,
  );
  return [`Disk: ${megabytes(disk_bytes)}${growth}.`, ...parts];
}

export function splitLines({ plan_ms, split_ms }: Round): string[] {
  const parts = PARTS.filter((part) => split_ms[part] >= 0.5);
  return parts.map((part) => `  ${part.padEnd(8)} ${bar(split_ms[part] / plan_ms, BAR)} ${rounded(split_ms[part])} ms`);
}

export function fitLine(round: Round, noun: Noun): string {
  const workers = `${round.workers_that_fit} worker${round.workers_that_fit === 1 ? "" : "s"}`;
  return `If every plan lasted the horizon, any one of these would fit: ${round.capacity} ${round.capacity === 1 ? noun.one : noun.many}, ${Number(round.pace_that_fits.toPrecision(2))} ticks a second, a horizon of ${round.horizon_that_fits}, or ${workers}.`;
}

export function verbTable({ verbs }: Pick<Report, "verbs">): Table {
  return [
    ["verb", "mix", "passed when due", "refused"],
    verbs.map(({ verb, mix, passed, refused }) => [verb, percent(mix), passed, refused]),
  ];
}

export function talkTable({ talk }: Report): Table {
  return [
    ["talk", "accepted", "refused", "ticks of the round"],
    talk
      .filter(({ accepted, refused }) => accepted + refused > 0)
      .map((kind) => [kind.kind, kind.accepted, kind.refused, rounded(kind.round_ticks)]),
  ];
}

export function failureTable({ failures }: Report): Table {
  return [["failed calls", "count"], Object.entries(failures)];
}

export function periodTable({ periods }: Report): Table {
  return [
    ["ticks", "run", "profile", "round", "on plan", "active"],
    periods.map((one) => [
      `${one.from}-${one.to}`,
      one.run,
      one.profile,
      rounded(one.round_ticks),
      percent(one.on_plan_share),
      percent(one.active_share),
    ]),
  ];
}

export function waitLines(report: Report): string[] {
  if (report.age_median === null) return [];
  return [
    `Gap between one ${report.noun.one}'s plans: median ${rounded(report.gap_median)} ticks, worst ${rounded(report.gap_worst)}.`,
    `Plan age when adopted: median ${rounded(report.age_median)} ticks, worst ${rounded(report.age_worst)}.`,
  ];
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
  const blocks = [
    waitLines(report),
    table(
      ["refused by", "on arrival", "when due"],
      report.refusals.map(({ check, on_arrival, when_due }) => [check, on_arrival, when_due]),
    ),
    conductLines(report),
    ...[verbTable, talkTable, failureTable, periodTable].map((tableOf) => table(...tableOf(report))),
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
  const hasRows = (lines: string[]): boolean => lines.length > 1;
  return [
    ...[costLines(report)].filter(hasRows),
    [`The rest covers ${scopeOf(report)}.`],
    ...blocks.filter(hasRows),
    diskLines(report),
  ];
}

export function villagerTable({ by_villager }: Report): Table {
  return [
    ["villager", "accepted", "refused", "on plan", "active", "median gap", "worst gap"],
    by_villager.map((one) => [
      withLedgerName(one.name, one.villager),
      one.accepted,
      one.refused,
      percent(one.on_plan_share),
      percent(one.active_share),
      rounded(one.gap_median),
      rounded(one.gap_worst),
    ]),
  ];
}
