import { toldApart } from "../game/names.js";
import { nameOf } from "../game/view.js";
import { describeRow } from "../law/request.js";
import { memoriesById } from "../store/queries/recent.js";
import { readRowDetail } from "../store/queries/row-detail.js";
import type { Sql } from "../store/sql.js";
import { type Member, readEverybody } from "../store/tables/cast.js";
import type { ProposalRow } from "../store/tables/proposal.js";
import { readRun } from "../store/tables/run.js";
import type { Story } from "./shapes.js";

/** A ledger row with its prompt, recall, choices and outcome. Ids are turned into names. */
export async function storyOf(sql: Sql, row: ProposalRow): Promise<Story> {
  const detail = await readRowDetail(sql, row.id);
  const cast = toldApart(await readEverybody(sql, detail?.history));
  const { id: character } = cast.find(({ ledger_name }) => ledger_name === row.villager) as Member;
  if (!detail) return { row, character, asked: null };
  const { request, history, abandoned, row: answered, call, attempts, adopted, ended } = detail;
  const { top = [], shown = [] } = call.recall ?? {};
  const [run, memories] = await Promise.all([
    readRun(sql, detail.run),
    memoriesById(sql, [...top.map(({ id }) => id), ...shown]),
  ]);
  const { prompt, answer, thinking, worker, busy_ms } = call;
  return {
    row,
    character,
    asked: {
      request,
      history,
      abandoned,
      row: answered.id,
      memories: top.map((terms) => {
        const { tick = 0, text = "" } = memories.find(({ id }) => id === terms.id) ?? {};
        return { ...terms, tick, text, shown: shown.includes(terms.id) };
      }),
      shown: memories.filter(({ id }) => shown.includes(id)),
      decisions: call.decisions ?? [],
      grounding: row.grounding.map((id) => ({ id, name: nameOf(cast, id) })),
      words: describeRow(answered, detail, run.settings.law.verbs, cast),
      ...{ prompt, answer, thinking, worker, busy_ms, attempts, adopted, ended },
    },
  };
}
