import { Misuse } from "../fault.js";
import { CHECKS } from "../law/verdict.js";
import { lastCrew, shiftsOf } from "../measure/labour.js";
import { busyMs, meaningOf, type Round, roundOf, total } from "../measure/round.js";
import { type Shares, sharesOf, type VerbFigures, verbFigures } from "../measure/tally.js";
import { type CallSum, countRows, measureWaits, type RowCount, sumCalls, type Waits } from "../store/figures.js";
import { allRuns, type Run } from "../store/run.js";
import type { Store } from "../store/store.js";
import { readTallies, type TimedTally } from "../store/tally.js";
import { readWorkers } from "../store/worker.js";
import { diskBytes, readWorld } from "../store/world.js";
import { TALLY_TICKS } from "./counting.js";

const MOST_PERIODS = 12;
const SECONDS_A_DAY = 86_400;

interface Verdicts {
  accepted: number;
  refused: number;
}

/** Counts and shares cover every run in scope. The round is that of the last run in which a plan was answered. */
export interface Report extends Shares, Verdicts, Omit<Waits, "villager"> {
  tick: number;
  state_sha256: string;
  villagers: number;
  profile: string;
  model: string | null;
  pace: number | null;
  horizon: number;
  round_ticks: number | null;
  round: Round | null;
  meaning: string;
  acceptance: number | null;
  /** By check: answers refused on arrival, and steps or lines refused when due. */
  refusals: { check: string; on_arrival: number; when_due: number }[];
  verbs: VerbFigures[];
  /** What speech and reflection gave, and the ticks that each adds to the round. */
  talk: ({ kind: string; round_ticks: number | null } & Verdicts)[];
  failed_calls: number;
  failures: Record<string, number>;
  periods: ({ from: number; to: number; run: number; profile: string; round_ticks: number | null } & Shares)[];
  by_villager: ({ villager: string } & Shares & Verdicts & Pick<Waits, "gap_median" | "gap_worst">)[];
  workers: {
    name: string;
    model: string | null;
    plans_a_minute: number | null;
    alive: boolean;
    seen_at: Date;
    note: string | null;
  }[];
  disk_bytes: number;
  disk_bytes_a_day: number | null;
}

/** The figures of one run, or of the whole world. */
export async function reportOn(store: Store, onlyRun?: number): Promise<Report> {
  const { sql } = store;
  const { tick, state_sha256 } = await readWorld(store);
  const every = await allRuns(sql);
  const runs = every.filter(({ id }) => onlyRun === undefined || id === onlyRun);
  const [first] = runs;
  if (!first)
    throw new Misuse(`there is no run ${onlyRun}. This world has runs ${every.map(({ id }) => id).join(", ")}.`);
  const ticks = { from: first.from_tick, to: every.find(({ id }) => id > (onlyRun ?? Infinity))?.from_tick ?? tick };
  const width = TALLY_TICKS * Math.max(1, Math.ceil((ticks.to - ticks.from) / TALLY_TICKS / MOST_PERIODS));

  const [everyTally, calls, rows, waits, workers, disk_bytes] = await Promise.all([
    readTallies(sql),
    sumCalls(sql, ticks, width),
    countRows(sql, ticks),
    measureWaits(sql, ticks),
    readWorkers(sql),
    diskBytes(sql),
  ]);
  const tallies = everyTally.filter((tally) => runs.some(({ id }) => id === tally.run));
  const answered = ({ id }: Run): boolean =>
    calls.some((call) => call.run === id && call.kind === "plan" && !call.failure);
  const run = runs.findLast(answered) ?? (runs.at(-1) as Run);
  const { law } = run.thinking;
  const ofRun = <Item extends { run: number }>(items: Item[], id: number): Item[] =>
    items.filter((item) => item.run === id);
  const ownCalls = ofRun(calls, run.id);
  const village = villageOf(ofRun(tallies, run.id), law.horizon);
  const round = roundOf(lastCrew(shiftsOf(ownCalls)), village);
  const lived = tallies.flatMap((tally) => tally.lived);
  const plans = verdictsOf(rows, "plan");
  const failed = calls.filter(({ failure }) => failure !== null);
  const waitsOf = (villager: string | null): Waits | undefined => waits.find((row) => row.villager === villager);
  const { villager: _everybody, ...overall } = waitsOf(null) as Waits;
  const seconds = total(everyTally.map((tally) => tally.seconds));

  return {
    tick,
    state_sha256,
    villagers: village.villagers,
    profile: run.profile,
    model: run.model,
    pace: village.pace || null,
    horizon: law.horizon,
    round_ticks: round?.round_ticks ?? null,
    round,
    meaning: meaningOf(round, village, law.staleness),
    ...sharesOf(lived),
    ...plans,
    acceptance: plans.accepted + plans.refused > 0 ? plans.accepted / (plans.accepted + plans.refused) : null,
    ...overall,
    refusals: CHECKS.map((check) => ({
      check,
      on_arrival: rowsWhere(rows, (row) => row.failed === check && row.kind !== "step"),
      when_due: rowsWhere(rows, (row) => row.failed === check && row.kind === "step"),
    })),
    verbs: verbFigures(
      law.verbs.map(({ name }) => name),
      tallies.flatMap(({ due }) => due),
    ),
    talk: ["line", "reflection"].map((kind) => {
      const part = msOf(ownCalls.filter((call) => call.kind === kind && !call.failure)) / msOf(ownCalls);
      return { kind, ...verdictsOf(rows, kind), round_ticks: round && round.round_ticks * part };
    }),
    failed_calls: total(failed.map((sum) => sum.calls)),
    failures: Object.fromEntries(
      [...groups(failed, (sum) => sum.failure)].map(([name, sums]) => [name, total(sums.map((sum) => sum.calls))]),
    ),
    periods: [...groups(tallies, (tally) => `${tally.run} ${Math.floor(tally.from / width)}`).values()].map((some) => {
      const { from, run: id } = some[0];
      const during = ofRun(calls, id).filter(({ period }) => period === Math.floor(from / width));
      return {
        from,
        to: Math.max(...some.map(({ to }) => to)),
        run: id,
        profile: runs.find((one) => one.id === id)?.profile ?? "",
        round_ticks: roundOf(lastCrew(shiftsOf(during)), villageOf(some, law.horizon))?.round_ticks ?? null,
        ...sharesOf(some.flatMap((tally) => tally.lived)),
      };
    }),
    by_villager: [...groups(lived, ([name]) => name)].map(([villager, own]) => ({
      villager,
      ...sharesOf(own),
      ...verdictsOf(
        rows.filter((row) => row.villager === villager),
        "plan",
      ),
      gap_median: waitsOf(villager)?.gap_median ?? null,
      gap_worst: waitsOf(villager)?.gap_worst ?? null,
    })),
    workers: workers.map(({ name, alive, seen_at, status }) => {
      const [shift] = shiftsOf(ownCalls.filter(({ worker }) => worker === name));
      const plans_a_minute = shift ? (60_000 * shift.plans) / busyMs(shift) : null;
      return {
        name,
        model: status.model?.name ?? null,
        plans_a_minute,
        alive,
        seen_at,
        note: status.trouble ?? status.doing ?? null,
      };
    }),
    disk_bytes,
    disk_bytes_a_day:
      seconds > 0 ? (Math.max(0, disk_bytes - (every[0] as Run).disk_bytes) * SECONDS_A_DAY) / seconds : null,
  };
}

function villageOf(
  tallies: readonly TimedTally[],
  horizon: number,
): { villagers: number; pace: number; horizon: number } {
  const last = tallies.at(-1);
  const villagers = last ? Math.round(total(last.lived.map(([, ticks]) => ticks)) / (last.to - last.from)) : 0;
  return { villagers, pace: tallies.findLast(({ pace }) => pace !== null)?.pace ?? 0, horizon };
}

function rowsWhere(rows: readonly RowCount[], test: (row: RowCount) => boolean): number {
  return total(rows.filter(test).map((row) => row.rows));
}

function verdictsOf(rows: readonly RowCount[], kind: string): Verdicts {
  return {
    accepted: rowsWhere(rows, (row) => row.kind === kind && row.failed === null),
    refused: rowsWhere(rows, (row) => row.kind === kind && row.failed !== null),
  };
}

function msOf(calls: readonly CallSum[]): number {
  return total(calls.map(({ busy_ms }) => busy_ms));
}

/** `Map.groupBy` needs Node 21. */
function groups<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const grouped = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) grouped.get(keyOf(item))?.push(item) ?? grouped.set(keyOf(item), [item]);
  return grouped;
}
