import { Misuse } from "../../base/errors.js";
import { toldApart } from "../../game/names.js";
import { CHECKS } from "../../law/verdict.js";
import { type Assessment, assess, type LatestAssessment, withEarlierRound } from "../../measure/assessment.js";
import type { Gaps, Report, Verdicts } from "../../measure/report.js";
import { busyMs, type Demand, roundOf, total } from "../../measure/round.js";
import { spreadOver } from "../../measure/spread.js";
import { conductOf, STRETCH_TICKS, shareOf, sharesOf, type Tally, verbFigures } from "../../measure/tally.js";
import { currentWorkers, isPlanAnswer, loadsOf } from "../../measure/workload.js";
import type { Sql } from "../sql.js";
import type { Store } from "../store.js";
import { readAssessment } from "../tables/assessment.js";
import { type Member, readEverybody } from "../tables/cast.js";
import { publicHistory, readHistory } from "../tables/history.js";
import type { ProposalRow } from "../tables/proposal.js";
import { allRuns, type Run } from "../tables/run.js";
import { commonestSequence, type Period, readPeriods, readTallies } from "../tables/tally.js";
import { readWorkers, type WorkerRow } from "../tables/worker.js";
import { diskBytes, readWorld } from "../tables/world.js";
import { diskByPart } from "./disk.js";
import { type CallSum, countRows, countWaits, type RowCount, sumCalls, type WaitCount } from "./sums.js";

const MOST_PERIODS = 12;
const SECONDS_A_DAY = 86_400;

/** The figures of one run, or of the history being played. */
export async function reportOn(store: Store, onlyRun?: number): Promise<Report> {
  const { sql } = store;
  const { tick, state_sha256, history: playing } = await readWorld(store);
  const every = await allRuns(sql);
  const runs = runsOf(every, onlyRun, playing);
  const history = await readHistory(sql, (runs[0] as Run).history);
  const { from_tick, to_tick, width } = spanOf(runs, every, history.left_at ?? tick);
  const ids = runs.map(({ id }) => id);
  const [periods, tallies, commonest, calls, rows, waits, workers, tableBytes, disk_parts, stored] = await Promise.all([
    readPeriods(sql, width),
    readTallies(sql, ids),
    commonestSequence(sql, onlyRun),
    sumCalls(sql, ids, width),
    countRows(sql, ids),
    countWaits(sql, ids),
    readWorkers(sql),
    diskBytes(sql),
    diskByPart(store),
    readAssessment(sql, ids.at(-1) as number),
  ]);

  const answered = (run: Run): boolean => during(run, calls).some(isPlanAnswer);
  const run = runs.findLast(answered) ?? (runs.at(-1) as Run);
  const { law, noun } = run.settings;
  const ownCalls = during(run, calls);
  const demand = demandOf(run, during(run, periods));
  const whole_run = await assessWholeRun(sql, run, during(run, periods), ownCalls);
  const latest = latestOf(stored, whole_run, demand, ids);
  const { round } = whole_run;
  const plans = verdictsOf(rows, "plan");
  const verbs = verbFigures(
    law.verbs.map(({ name }) => name),
    tallies.flatMap(({ due }) => due),
  );
  const ages = spreadOver(waits.flatMap(({ wait, ticks }) => (wait === "age" ? ticks : [])));
  const seconds = total(periods.map((period) => period.seconds));
  const grown = Math.max(0, tableBytes - (every[0] as Run).disk_bytes);

  return {
    history: publicHistory(history),
    runs: ids,
    from_tick,
    to_tick,
    tick,
    state_sha256,
    villagers: latest.steered,
    noun,
    profile: run.profile,
    model: run.model,
    pace: demand.pace || null,
    horizon: law.horizon,
    ...latest,
    round_ticks: latest.round?.round_ticks ?? null,
    whole_run,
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
    by_villager: byVillager(await readEverybody(sql, history.id), tallies, rows, waits),
    workers: workers.map((worker) => workerFigures(worker, ownCalls)),
    disk_bytes: total(Object.values(disk_parts)),
    disk_parts,
    disk_bytes_a_day: seconds > 0 ? (grown * SECONDS_A_DAY) / seconds : null,
  };
}

/** The row of the last plan that was answered in a report's runs. It says exactly which model that was. */
export async function lastPlanRow(
  sql: Sql,
  { runs, from_tick, to_tick }: Report,
): Promise<(ProposalRow & { run: number }) | undefined> {
  const [row] = await sql<ProposalRow & { run: number }>(
    `SELECT p.*, run FROM (
       SELECT r.run, proposal FROM request r, LATERAL (SELECT proposal FROM answer WHERE request = r.id LIMIT 1) a
        WHERE r.tick BETWEEN $2 AND $3 AND r.run = ANY ($1) AND r.kind = 'plan' ORDER BY r.tick DESC LIMIT 1) newest
       JOIN proposal p ON p.id = proposal`,
    [runs, from_tick, to_tick],
  );
  return row;
}

/** The assessment that the world's last run ended with. */
export async function lastAssessment(store: Store, lastRun: number): Promise<LatestAssessment> {
  return (await readAssessment(store.sql, lastRun)) ?? reportOn(store);
}

/** The assessment that a run stored last, with no round from outside the report's runs. A run of 0.1.0 stored none. */
function latestOf(
  stored: LatestAssessment | undefined,
  wholeRun: Assessment,
  { characters }: Demand,
  runs: readonly number[],
): LatestAssessment {
  if (!stored) return { ...wholeRun, steered: characters, driven_by_game: [], loops: [] };
  const inScope = stored.round_span && runs.includes(stored.round_span.run);
  return withEarlierRound(inScope ? stored : { ...stored, round: null, round_span: null, plan_ticks: null }, wholeRun);
}

async function assessWholeRun(
  sql: Sql,
  run: Run,
  periods: readonly Period[],
  calls: readonly CallSum[],
): Promise<Assessment> {
  const [[tally], rows] = await Promise.all([readTallies(sql, [run.id]), countRows(sql, [run.id])]);
  const { accepted, refused } = verdictsOf(rows, "plan");
  const { law, noun } = run.settings;
  const onPlan = total(periods.map(({ lived }) => lived[1]));
  // A run of 0.1.0 did not count its adoptions.
  const adopted = tally?.plans || accepted;
  return assess({
    ...demandOf(run, periods),
    span: { run: run.id, from: run.from_tick, to: periods.at(-1)?.to ?? run.from_tick },
    noun,
    staleness: law.staleness,
    workers: currentWorkers(loadsOf(calls)),
    planTicks: onPlan > 0 && adopted > 0 ? onPlan / adopted : null,
    answers: { all: accepted + refused, refused },
  });
}

function runsOf(every: readonly Run[], onlyRun: number | undefined, playing: number): Run[] {
  const runs = every.filter(({ id, history }) => (onlyRun === undefined ? history === playing : id === onlyRun));
  if (runs.length > 0) return runs;
  throw new Misuse(`there is no run ${onlyRun}. This world has runs ${every.map(({ id }) => id).join(", ")}.`);
}

/** The ticks of these runs, whose history ends at `end`, and a width of period that cuts them into about `MOST_PERIODS`. */
function spanOf(runs: Run[], every: Run[], end: number): { from_tick: number; to_tick: number; width: number } {
  const [{ from_tick, history }, last] = [runs[0] as Run, runs.at(-1) as Run];
  const to_tick = every.find((run) => run.id > last.id && run.history === history)?.from_tick ?? end;
  const stretches = Math.max(1, Math.ceil((to_tick - from_tick) / STRETCH_TICKS / MOST_PERIODS));
  return { from_tick, to_tick, width: STRETCH_TICKS * stretches };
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

function byVillager(
  cast: Member[],
  tallies: Tally[],
  rows: readonly RowCount[],
  waits: readonly WaitCount[],
): Report["by_villager"] {
  const [rowsOf, waitsOf] = [Map.groupBy(rows, (row) => row.villager), Map.groupBy(waits, (wait) => wait.villager)];
  const lived = tallies.flatMap((tally) => tally.lived);
  const livedBy = Map.groupBy(lived, ([id]) => id);
  return toldApart(cast)
    .filter(({ id }) => livedBy.has(id))
    .map(({ id, name, ledger_name: villager }) => ({
      id,
      name,
      villager,
      ...sharesOf((livedBy.get(id) ?? []).map(([, ...counts]) => counts)),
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
