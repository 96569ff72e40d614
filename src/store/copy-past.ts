import { total } from "../measure/round.js";
import { awaitedRequests } from "../schedule/scheduler.js";
import type { Sql } from "./sql.js";
import { submitAct } from "./tables/act.js";
import { readCastAt } from "./tables/cast.js";
import { type HistorySpan, readLineage } from "./tables/history.js";
import type { SlotState } from "./tables/slot.js";
import { claimWorld, writeWorld } from "./tables/world.js";

/** One boundary of one history, with the state that it left. */
export interface Cut extends SlotState {
  history: number;
  /** How many memories the boundary had numbered by then. */
  memories: number;
}

/** These are written afresh, are summed again, or belong to the source alone. */
export const NOT_COPIED = [
  ...["migration", "world", "state_part", "pending", "waiting_act"],
  ...["call_sum", "verdict_count", "wait_count"],
  ...["slot", "worker"],
];

/** A table is read by its pages, which needs no key. A page of `text_vector` points to far more bytes than it holds. */
const PAGES_AT_ONCE = { usual: 128, text_vector: 16 };
/** Calls are read by id instead, since a prune moves them to other pages. */
const CALLS_AT_ONCE = 500;

/**
 * Fills a store that has no world with all that led up to the cut, under the same ids. Call it in a transaction of `to`.
 * It holds no transaction on `from`, so that world may go on running. `onProgress` is given the share that is done.
 */
export async function copyPast(
  from: Sql,
  to: Sql,
  { founding, cut }: { founding: unknown; cut: Cut },
  onProgress: (share: number) => void = () => {},
): Promise<void> {
  const [newest] = await from<{ call: number }>("SELECT coalesce(max(id), 0) AS call FROM call");
  const lastCall = newest?.call ?? 0;
  const filters = filtersFor(await pastOf(from, cut), cut, lastCall);
  const tables = await from<{ name: string; pages: number }>(
    `SELECT name, pg_relation_size(name::regclass) / current_setting('block_size')::int AS pages
       FROM unnest($1::text[]) WITH ORDINALITY AS listed (name, place) ORDER BY place`,
    [Object.keys(filters)],
  );
  const allPages = total(tables.map(({ pages }) => pages));
  let done = 0;
  await to("DELETE FROM history");
  for (const { name, pages } of tables) {
    const batches = batchesOf(name, pages, lastCall);
    for (const [at, batch] of batches.entries()) {
      await copyRows(from, to, name, `${batch} AND (${filters[name]})`);
      onProgress((done + (pages * (at + 1)) / batches.length) / allPages);
    }
    done += pages;
  }
  await countVerdicts(to);
  await rewind(from, to, cut);
  await reopen(to, founding, cut);
}

/** SQL for each part of a table that is read at once. */
function batchesOf(table: string, pages: number, lastCall: number): string[] {
  const ranges = (last: number, step: number): [from: number, below: number][] =>
    Array.from({ length: Math.floor(last / step) + 1 }, (_, at) => [at * step, (at + 1) * step]);
  if (table === "stored_call")
    return ranges(lastCall, CALLS_AT_ONCE).map(([from, below]) => `id >= ${from} AND id < ${below}`);
  const step = PAGES_AT_ONCE[table === "text_vector" ? table : "usual"];
  return ranges(pages, step).map(([from, below]) => `ctid >= '(${from},0)' AND ctid < '(${below},0)'`);
}

/** The spans of the cut's history and its ancestors, of which the last ends at the cut. */
async function pastOf(sql: Sql, { history, tick, memories, scheduler }: Cut): Promise<HistorySpan[]> {
  return (await readLineage(sql, history)).map((span) =>
    span.id === history
      ? { ...span, to_tick: tick, last_memory: memories + span.memory_shift, last_request: scheduler.requests }
      : span,
  );
}

/**
 * For each table, SQL that says whether its row `t` is copied, in an order that the foreign keys allow. An answer to a
 * request from before the cut knows of nothing after it, and so is kept, however late it came.
 */
export function filtersFor(past: readonly HistorySpan[], cut: Cut, lastCall: number): Record<string, string> {
  const inAny = (holds: (span: HistorySpan) => string): string => `(${past.map(holds).join(" OR ")})`;
  const askedIn = (span: HistorySpan, id: string): string =>
    `${id} > ${span.after_request} AND ${id} <= ${span.last_request}`;
  const asked = (id: string): string => inAny((span) => askedIn(span, id));
  const reached = (history: string, tick: string): string =>
    inAny((span) => `${history} = ${span.id} AND ${tick} <= ${span.to_tick}`);
  const answered = (answer: string): string => `${asked(`${answer}.request`)} AND ${answer}.call <= ${lastCall}`;
  const countedBy = (tick: string): string =>
    `(SELECT ${reached("history", "from_tick")} AND ${reached("history", tick)} FROM run WHERE id = t.run)`;
  // A run's sums cannot be cut in two, so those of one that went on past the cut are left out.
  const ofEndedRun = countedBy("(SELECT max(to_tick) FROM stretch WHERE run = t.run)");
  return {
    history: `id <= ${cut.history}`,
    run: reached("history", "from_tick"),
    villager: `EXISTS (SELECT FROM villager_version WHERE id = t.id AND ${reached("history", "since")})`,
    villager_version: reached("history", "since"),
    memory: inAny((span) => `id > ${span.after_memory} AND id <= ${span.last_memory}`),
    text_vector: "true",
    embedded: "true",
    request: asked("id"),
    prompt_start: "true",
    stored_call: `${asked("request")} AND id <= ${lastCall}`,
    proposal: `coalesce((SELECT ${answered("a")} FROM answer a WHERE proposal = t.id),
                        (SELECT ${reached("history", "t.tick")} FROM step_refusal WHERE proposal = t.id))`,
    answer: answered("t"),
    adoption: inAny((span) => `${askedIn(span, "request")} AND tick <= ${span.to_tick}`),
    step_refusal: reached("history", "(SELECT tick FROM proposal WHERE id = t.proposal)"),
    dealing: reached("history", "tick"),
    checkpoint: reached("history", "tick"),
    outside_act: reached("history", "tick"),
    stretch: countedBy("t.from_tick + 1"),
    tally: ofEndedRun,
    assessment: ofEndedRun,
    sequence_count: ofEndedRun,
  };
}

/** A row's text is exact for every type of column, and both stores have had the same migrations. */
async function copyRows(from: Sql, to: Sql, table: string, filter: string): Promise<void> {
  const rows = await from<{ whole: string }>(`SELECT t::text AS whole FROM "${table}" t WHERE ${filter}`);
  if (rows.length === 0) return;
  // A running world may move a row that it rewrites to a later page, where it is read again.
  await to(
    `INSERT INTO "${table}" OVERRIDING SYSTEM VALUE SELECT * FROM unnest($1::text[]::"${table}"[]) ON CONFLICT DO NOTHING`,
    [rows.map(({ whole }) => whole)],
  );
}

/** The trigger saw each row before its answer was copied, and so could not tell which history it was of. */
async function countVerdicts(to: Sql): Promise<void> {
  await to(`
    DELETE FROM verdict_count;
    INSERT INTO verdict_count
    SELECT run, villager, kind, coalesce(failed, ''), count(*) FROM proposal, run_of_row(id, tick) GROUP BY 1, 2, 3, 4`);
}

/** Puts what is rewritten in place back as it was at the cut. */
async function rewind(from: Sql, to: Sql, { history, tick }: Cut): Promise<void> {
  await to(
    `UPDATE villager SET known_as = was.name, persona = was.persona
       FROM json_to_recordset($1) AS was (id bigint, name text, persona text) WHERE was.id = villager.id`,
    [JSON.stringify(await readCastAt(from, tick, history))],
  );
  // A stretch holds only sums, so one that went on past its history's end keeps its share of them.
  await to(`
    UPDATE history SET left_at = ${tick} WHERE id = ${history};
    UPDATE stretch s SET to_tick = past.to_tick, (seconds, lived, on_plan, active) = (
             SELECT seconds * share, lived * share, on_plan * share, active * share
               FROM (VALUES ((past.to_tick - s.from_tick)::float8 / (s.to_tick - s.from_tick))) AS kept (share))
      FROM run JOIN lineage(${history}) past USING (history) WHERE run.id = s.run AND s.to_tick > past.to_tick;
    UPDATE history SET left_at = NULL WHERE id = ${history};
    UPDATE embedded SET memory = least(memory, (SELECT coalesce(max(id), 0) FROM memory));
    DELETE FROM prompt_start WHERE key IN (SELECT key FROM prompt_start EXCEPT SELECT prompt_start FROM stored_call);
    DELETE FROM text_vector v WHERE purpose = 'memory' AND NOT EXISTS (SELECT FROM memory WHERE text = v.text);
    INSERT INTO sequence_count SELECT 1 - history, sequence, sum(plans) FROM sequence_count JOIN run ON run.id = run
     WHERE history = ${history} GROUP BY 1, 2;
    SELECT setval('proposal_id_seq', 1 + greatest((SELECT max(id) FROM proposal), (SELECT after_row FROM playing)), false)`);
  for (const table of ["run", "stored_call", "outside_act"])
    await to(`SELECT setval(pg_get_serial_sequence('${table}', 'id'), max(id)) FROM ${table}`);
}

/** Writes the world, under a key of its own, and has it wait for the acts and requests that were open at the cut. */
async function reopen(to: Sql, founding: unknown, cut: Cut): Promise<void> {
  const [{ run }] = (await to("SELECT max(id) AS run FROM run")) as [{ run: number }];
  await claimWorld(to, { founding, queue: "Postgres" }, run, 0);
  await writeWorld(to, { ...cut, run, saves: 1, castChanged: true });
  for (const act of cut.acts) await submitAct(to, act);
  await to(
    `INSERT INTO pending (request, state)
     SELECT id, CASE WHEN EXISTS (SELECT FROM answer WHERE request = id) THEN 'done' ELSE 'open' END
       FROM unnest($1::bigint[]) AS id`,
    [awaitedRequests(cut.scheduler)],
  );
}
