import { total } from "../measure/round.js";
import type { Both, Comparison, Dealing, Event } from "../recording/compare.js";
import type { AskedAgain } from "./ask-again.js";
import { clipped, rounded, type Table, table } from "./print.js";

const DEALINGS_SHOWN = 15;
const LONGEST_PLAN = 60;

export function comparisonLines(comparison: Comparison, names: Both<string>): string[] {
  const { parted_at, dealings } = comparison;
  if (parted_at === null) return [partingOf(comparison)];
  return [
    partingOf(comparison),
    ...firstDifferences(comparison, names).flatMap((difference) => ["", ...table(...difference)]),
    "",
    dealingsHeading(comparison),
    ...(dealings.length > 0 ? dealingLines(dealings, names) : ["None."]),
  ];
}

export function partingOf({ to_tick, founded_alike, parted_at }: Comparison): string {
  if (parted_at === null) return `The two worlds do not differ up to tick ${to_tick}, the last that both have reached.`;
  return founded_alike
    ? `The two worlds part at tick ${parted_at}.`
    : "The two worlds were founded on different settings.";
}

export function firstDifferences({ acts, answers }: Comparison, names: Both<string>): Table[] {
  const pair = (title: string, events: Both<Event | null> | null): Table[] => {
    const rows = events?.map((event, side) => [names[side], event?.tick, event?.words ?? "none"]);
    return rows ? [[["world", "tick", title], rows]] : [];
  };
  return [
    ...pair("the first outside act that differs", acts),
    ...pair("the first adopted answer that differs", answers),
  ];
}

export function dealingsHeading({ parted_at, to_tick }: Comparison): string {
  return `Steps that name somebody in adopted plans, and lines, in ticks ${parted_at} to ${to_tick}:`;
}

/** How many of each kind there were in each world. */
export function sumsOf(dealings: readonly Dealing[]): [what: string, ...Both<number>][] {
  return [...new Set(dealings.map(({ what }) => what))].sort().map((kind) => {
    const counts = dealings.filter(({ what }) => what === kind).map(({ counts }) => counts);
    return [kind, total(counts.map(([first]) => first)), total(counts.map(([, second]) => second))];
  });
}

export function differingPairs(dealings: readonly Dealing[], names: Both<string>): Table {
  const differing = dealings.filter(({ counts: [first, second] }) => first !== second);
  return [["by", "what", "to", ...names], differing.map(({ by, what, to, counts }) => [by, what, to, ...counts])];
}

function dealingLines(dealings: readonly Dealing[], names: Both<string>): string[] {
  const [heads, rows] = differingPairs(dealings, names);
  const more = rows.length - DEALINGS_SHOWN;
  return [
    ...table(["what", ...names], sumsOf(dealings)),
    "",
    ...(rows.length > 0 ? table(heads, rows.slice(0, DEALINGS_SHOWN)) : ["They are the same for every pair."]),
    ...(more > 0 ? [`and ${more} more that differ, which --json lists`] : []),
  ];
}

export function askedAgainLines(asked: AskedAgain): string[] {
  const [heads, rows] = differingPlans(asked, LONGEST_PLAN);
  return [
    `${agreementOf(asked)} Nothing is written to the ledger.`,
    "",
    ...table(...costTable(asked)),
    ...(rows.length > 0 ? ["", ...table(heads, rows)] : []),
  ];
}

export function agreementOf({ same, situations }: AskedAgain): string {
  return `${same} of ${situations.length} plans are the same when they are asked for again.`;
}

export function costTable({ stored, again }: AskedAgain): Table {
  const costs = Object.entries({ stored, again }).map(([side, cost]) => [
    ...[side, cost.models.join(", "), cost.accepted],
    ...[cost.median_ms, cost.mean_tokens_in, cost.mean_tokens_out].map(rounded),
  ]);
  return [["", "model", "accepted", "median ms", "tokens in", "tokens out"], costs];
}

export function differingPlans({ situations }: AskedAgain, longest = Infinity): Table {
  const differing = situations.filter(({ stored, again }) => stored.plan !== again.plan);
  const rows = differing.map(({ row, tick, villager, stored, again }) => [
    ...[row, tick, villager],
    ...[stored, again].map(({ plan }) => clipped(plan, longest)),
  ]);
  return [["row", "tick", "villager", "stored", "again"], rows];
}
