import { total } from "../measure/round.js";
import type { Both, Comparison, Dealing, Event } from "../recording/compare.js";
import type { AskedAgain } from "./ask-again.js";
import { clipped, rounded, table } from "./print.js";

const DEALINGS_SHOWN = 15;
const LONGEST_PLAN = 60;

export function comparisonLines(comparison: Comparison, names: Both<string>): string[] {
  const { to_tick, founded_alike, parted_at, acts, answers, dealings } = comparison;
  if (parted_at === null)
    return [`The two worlds do not differ up to tick ${to_tick}, the last that both have reached.`];
  const pair = (title: string, events: Both<Event | null> | null): string[] => {
    const rows = events?.map((event, side) => [names[side], event?.tick, event?.words ?? "none"]);
    return rows ? ["", ...table(["world", "tick", title], rows)] : [];
  };
  return [
    founded_alike ? `The two worlds part at tick ${parted_at}.` : "The two worlds were founded on different settings.",
    ...pair("the first outside act that differs", acts),
    ...pair("the first adopted answer that differs", answers),
    "",
    `Steps that name somebody in adopted plans, and lines, in ticks ${parted_at} to ${to_tick}:`,
    ...(dealings.length > 0 ? dealingLines(dealings, names) : ["None."]),
  ];
}

function dealingLines(dealings: readonly Dealing[], names: Both<string>): string[] {
  const sums = [...new Set(dealings.map(({ what }) => what))].sort().map((kind) => {
    const counts = dealings.filter(({ what }) => what === kind).map(({ counts }) => counts);
    return [kind, total(counts.map(([first]) => first)), total(counts.map(([, second]) => second))];
  });
  const differing = dealings.filter(({ counts: [first, second] }) => first !== second);
  const rows = differing.slice(0, DEALINGS_SHOWN).map(({ by, what, to, counts }) => [by, what, to, ...counts]);
  const more = differing.length - rows.length;
  return [
    ...table(["what", ...names], sums),
    "",
    ...(rows.length > 0 ? table(["by", "what", "to", ...names], rows) : ["They are the same for every pair."]),
    ...(more > 0 ? [`and ${more} more that differ, which --json lists`] : []),
  ];
}

export function askedAgainLines({ same, stored, again, situations }: AskedAgain): string[] {
  const costs = Object.entries({ stored, again }).map(([side, cost]) => [
    ...[side, cost.models.join(", "), cost.accepted],
    ...[cost.median_ms, cost.mean_tokens_in, cost.mean_tokens_out].map(rounded),
  ]);
  const differing = situations
    .filter((one) => one.stored.plan !== one.again.plan)
    .map((one) => [
      one.row,
      one.tick,
      one.villager,
      ...[one.stored, one.again].map(({ plan }) => clipped(plan, LONGEST_PLAN)),
    ]);
  return [
    `${same} of ${situations.length} plans are the same when they are asked for again. Nothing is written.`,
    "",
    ...table(["", "model", "accepted", "median ms", "tokens in", "tokens out"], costs),
    ...(differing.length > 0 ? ["", ...table(["row", "tick", "villager", "stored", "again"], differing)] : []),
  ];
}
