import { Misuse } from "../../base/errors.js";
import { CHECKS } from "../../law/verdict.js";
import type { Gaps, Report, Verdicts } from "../../measure/report.js";
import { busyMs, type Demand, meaningOf, roundOf, total } from "../../measure/round.js";
import { spreadOver } from "../../measure/spread.js";
import { conductOf, STRETCH_TICKS, shareOf, sharesOf, type Tally, verbFigures } from "../../measure/tally.js";
import { currentWorkers, loadsOf } from "../../measure/workload.js";
import type { Store } from "../store.js";
import { allRuns, type Run } from "../tables/run.js";
import { commonestSequence, type Period, readPeriods, readTallies } from "../tables/tally.js";
import { readWorkers, type WorkerRow } from "../tables/worker.js";
import { diskBytes, readWorld } from "../tables/world.js";
import { type CallSum, countRows, countWaits, type RowCount, sumCalls, type WaitCount } from "./sums.js";

const MOST_PERIODS = 12;
const SECONDS_A_DAY = 86_400;

/** The figures of one run, or of the whole world. */
export async function reportOn(store: Store, onlyRun?: number): Promise<Report> {
  const { sql } = store;
  const { tick, state_sha256 } = await readWorld(store);
  const every = await allRuns(sql);
  const { runs, width } = scopeOf(every, onlyRun, tick);
  const ids = runs.map(({ id }) => id);
  const [periods, tallies, commonest, calls, rows, waits, workers, disk_bytes] = await Promise.all([
    readPeriods(sql, width),
    readTallies(sql, ids),
    commonestSequence(sql, onlyRun),
    sumCalls(sql, ids, width),
    countRows(sql, ids),
    countWaits(sql, ids),
    readWorkers(sql),
    diskBytes(sql),
  ]);

  const answered = (run: Run): boolean => during(run, calls).some((call) => call.kind === "plan" && !call.failure);
  const run = runs.findLast(answered) ?? (runs.at(-1) as Run);
  const { law, noun } = run.settings;
  const ownCalls = during(run, calls);
  const demand = demandOf(run, during(run, periods));
  const round = roundOf(currentWorkers(loadsOf(ownCalls)), demand);
  const plans = verdictsOf(rows, "plan");
  const verbs = verbFigures(
    law.verbs.map(({ name }) => name),
    tallies.flatMap(({ due }) => due),
  );
  const ages = spreadOver(waits.flatMap(({ wait, ticks }) => (wait === "age" ? ticks : [])));
  const seconds = total(periods.map((period) => period.seconds));
  const grown = Math.max(0, disk_bytes - (every[0] as Run).disk_bytes);

  return {
    tick,
    state_sha256,
    villagers: demand.characters,
    noun,
    profile: run.profile,
    model: run.model,
    pace: demand.pace || null,
    horizon: law.horizon,
    round_ticks: round?.round_ticks ?? null,
    round,
    meaning: meaningOf(round, demand, law.staleness, noun),
    ...sharesOf(runs.flatMap((one) => during(one, periods)).map(({ lived }) => lived)),
    ...plans,
    acceptance: shareOf(plans.accepted, plans.accepted + plans.refused),
    ...gapsOf(waits),
    age_median: ages?.median ?? null,
    age_worst: ages?.most ?? null,
    refusals: CHECKS.map((check) => ({
      check,
      on_arrival: rowsWhere(rows, (row) => row.failed === check && row.kind !== "step"),
      when_due: rowsWhere(rows, (row) => row.failed === check && row.kind === "step"),
    })),
    verbs,
    ...conductOf(tallies, verbs, commonest),
    talk: ["line", "reflection"].map((kind) => {
      const part = msOf(ownCalls.filter((call) => call.kind === kind && !call.failure)) / msOf(ownCalls);
      return { kind, ...verdictsOf(rows, kind), round_ticks: round && round.round_ticks * part };
    }),
    ...failuresOf(calls),
    periods: runs.flatMap((one) => during(one, periods).map((period) => periodFigures(one, period, calls))),
    by_villager: byVillager(tallies, rows, waits),
    workers: workers.map((worker) => workerFigures(worker, ownCalls)),
    disk_bytes,
    disk_bytes_a_day: seconds > 0 ? (grown * SECONDS_A_DAY) / seconds : null,
  };
}

/** The runs to report on, and the width of a period that cuts their ticks into about `MOST_PERIODS`. */
function scopeOf(every: Run[], onlyRun: number | undefined, tick: number): { runs: Run[]; width: number } {
  const runs = every.filter(({ id }) => onlyRun === undefined || id === onlyRun);
  const [first] = runs;
  if (!first)
    throw new Misuse(`there is no run ${onlyRun}. This world has runs ${every.map(({ id }) => id).join(", ")}.`);
  const ticks = (every.find(({ id }) => id > (onlyRun ?? Infinity))?.from_tick ?? tick) - first.from_tick;
  return { runs, width: STRETCH_TICKS * Math.max(1, Math.ceil(ticks / STRETCH_TICKS / MOST_PERIODS)) };
}

function during<Item extends { run: number }>({ id }: Run, items: readonly Item[]): Item[] {
  return items.filter(({ run }) => run === id);
}

function demandOf({ settings }: Run, periods: readonly Period[]): Demand {
  return {
    characters: periods.at(-1)?.villagers ?? 0,
    pace: periods.findLast(({ pace }) => pace !== null)?.pace ?? 0,
    horizon: settings.law.horizon,
  };
}

function periodFigures(run: Run, period: Period, calls: readonly CallSum[]): Report["periods"][number] {
  const within = during(run, calls).filter((call) => call.period === period.period);
  return {
    from: period.from,
    to: period.to,
    run: run.id,
    profile: run.profile,
    round_ticks: roundOf(currentWorkers(loadsOf(within)), demandOf(run, [period]))?.round_ticks ?? null,
    ...sharesOf([period.lived]),
  };
}

function byVillager(tallies: Tally[], rows: readonly RowCount[], waits: readonly WaitCount[]): Report["by_villager"] {
  const [rowsOf, waitsOf] = [groups(rows, (row) => row.villager), groups(waits, (wait) => wait.villager)];
  const lived = tallies.flatMap((tally) => tally.lived);
  return [...groups(lived, ([name]) => name)].map(([villager, own]) => ({
    villager,
    ...sharesOf(own.map(([, ...counts]) => counts)),
    ...verdictsOf(rowsOf.get(villager) ?? [], "plan"),
    ...gapsOf(waitsOf.get(villager) ?? []),
  }));
}

function workerFigures({ name, alive, seen_at, status }: WorkerRow, calls: CallSum[]): Report["workers"][number] {
  const [load] = loadsOf(calls.filter(({ worker }) => worker === name));
  return {
    name,
    model: status.model?.name ?? null,
    plans_a_minute: load ? (60_000 * load.plans) / busyMs(load) : null,
    alive,
    seen_at: seen_at.toISOString(),
    note: status.trouble ?? status.doing ?? null,
  };
}

function failuresOf(calls: readonly CallSum[]): Pick<Report, "failed_calls" | "failures"> {
  const failures: Report["failures"] = {};
  for (const { failure, calls: count } of calls) if (failure) failures[failure] = (failures[failure] ?? 0) + count;
  return { failed_calls: total(Object.values(failures)), failures };
}

function gapsOf(waits: readonly WaitCount[]): Gaps {
  const gaps = spreadOver(waits.flatMap(({ wait, ticks }) => (wait === "gap" ? ticks : [])));
  return { gap_median: gaps?.median ?? null, gap_worst: gaps?.most ?? null };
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
function groups<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const grouped = new Map<string, Item[]>();
  for (const item of items) grouped.get(keyOf(item))?.push(item) ?? grouped.set(keyOf(item), [item]);
  return grouped;
}
