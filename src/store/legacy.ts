import type { BodyId } from "../game/verbs.js";
import type { FormName } from "../law/kinds/kind.js";
import type { RequestResult } from "../law/request.js";
import { definitionOf } from "../law/request.js";
import type { Law } from "../law/rules.js";
import { isRefusal } from "../law/verdict.js";
import { FIRST_HISTORY } from "../measure/history.js";
import type { SchedulerState } from "../schedule/scheduler.js";
import type { PendingLine, TalkBudget } from "../schedule/talk-budget.js";
import type { CharacterSchedule } from "../schedule/waiting.js";
import type { RunSettings } from "./settings.js";
import type { Sql } from "./sql.js";
import { readCastAt } from "./tables/cast.js";

// Reads what release 0.1.0 stored. The rest of the code sees only the present shapes.

/**
 * That release used the village's words for every game, and so did not store them. Nothing asks for its terse plans or
 * its forms of talk now, so a request of such a run that is sent again is asked in the present way.
 */
export function upgradeSettings(stored: RunSettings): RunSettings {
  const { question } = (stored.reflection ?? {}) as { question?: string };
  if (question === undefined) return stored;
  const { profile, line, reflection } = stored;
  const chooses = { form: "choice", template: null, bodies_shown: 8, memories_shown: 8 } as const;
  return {
    ...stored,
    profile: (profile.form as FormName) === "terse" ? { ...profile, ...chooses } : profile,
    line: { ...line, template: null },
    reflection: { ...reflection, template: null },
    cues: { alone: "nobody in sight", near: "in sight", away: "cells off", reflection: question },
    rewordings: [],
    noun: { one: "villager", many: "villagers" },
  };
}

/** SQL for the ids of the runs whose settings that function upgrades. */
export const RUNS_OF_FIRST_RELEASE = "SELECT id FROM run WHERE thinking #> '{reflection,question}' IS NOT NULL";

interface OldScheduler extends Pick<SchedulerState, "requests" | "wave"> {
  turns: Record<BodyId, CharacterSchedule & { setback?: CharacterSchedule["lastError"] }>;
  airtime: { credit: TalkBudget["credit"]; wishes: PendingLine[] };
}

export function upgradeScheduler(stored: SchedulerState | OldScheduler): SchedulerState {
  if (!("turns" in stored)) return stored;
  const { requests, wave, turns, airtime } = stored;
  const characters = Object.fromEntries(
    Object.entries(turns).map(([id, { setback, ...rest }]) => [id, { ...rest, lastError: setback }]),
  );
  return { requests, wave, characters, talk: { credit: airtime.credit, pending: airtime.wishes } };
}

/** The columns that `withContent` reads, for the row `a` of the table `answer`. */
export const CONTENT = "a.parsed AS content, a.request IS NOT NULL AND a.parsed IS NULL AS unparsed";

type Answered = Pick<RequestResult, "run" | "asking" | "content"> & {
  row: { answer: string; settings: { form: FormName } } | null;
};

/** Runs a query that selects `CONTENT`, and parses those answers that were stored with no parsed form. */
export async function withContent<Found extends Answered>(
  sql: Sql,
  query: string,
  values: readonly unknown[],
): Promise<Found[]> {
  const found = await sql<Found & { unparsed?: boolean }>(query, values);
  const old = found.filter(({ unparsed }) => unparsed);
  for (const one of found) delete one.unparsed;
  if (old.length === 0) return found;

  // The migration dates that release's whole cast from the start.
  const cast = await readCastAt(sql, 0, FIRST_HISTORY.id);
  const runs = await sql<{ id: number; thinking: RunSettings }>("SELECT id, thinking FROM run WHERE id = ANY ($1)", [
    [...new Set(old.map(({ run }) => run))],
  ]);
  const laws = new Map(runs.map(({ id, thinking }) => [id, thinking.law]));
  for (const one of old) {
    const { asking, row, run } = one;
    if (!asking || !row) continue;
    const vocabulary = { law: laws.get(run) as Law, cast, form: row.settings.form, shown: [] };
    const content = definitionOf(asking).parse(row.answer, asking, vocabulary);
    one.content = isRefusal(content) ? null : content;
  }
  return found;
}
