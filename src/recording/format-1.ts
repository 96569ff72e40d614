import { nameOf } from "../game/view.js";
import { judge } from "../law/request.js";
import { verdictOf } from "../law/verdict.js";
import { upgradeSettings } from "../store/legacy.js";
import type { Exchange } from "../store/queries/history.js";
import type { RunSettings } from "../store/settings.js";
import type { Unjudged } from "../store/tables/proposal.js";
import type { Header } from "./recording.js";

// Reads the recordings of release 0.1.0, which hold no row ids, verdicts or parsed answers.

interface OldExchange extends Pick<Exchange, "run" | "tick" | "asking" | "adopted" | "calls"> {
  request: number;
  row: Omit<Unjudged, "villager" | "tick" | "kind"> | null;
  shown: number[] | null;
}

export function upgradeHeader(old: Header): Header {
  const runs = old.runs as (Header["runs"][number] & { thinking: RunSettings })[];
  return { ...old, runs: runs.map(({ thinking, ...run }) => ({ ...run, settings: upgradeSettings(thinking) })) };
}

/** Judges the answer again. The file does not say which of two plans arrived first, so none is refused as overtaken. */
export function upgradeExchange(old: object, { runs, cast, founding }: Header): Exchange {
  const { request: id, row, shown, ...rest } = old as OldExchange;
  const { asking, tick, run } = rest;
  if (!asking || !row) return { ...rest, id, row: null, content: null, step_row: null };
  const { law } = runs.find((one) => one.id === run)?.settings ?? founding.script;
  const evidence = { law, cast, form: row.settings.form, grounding: row.grounding, shown: shown ?? [] };
  const { content, refusal } = judge(row.answer, asking, evidence);
  const named = { villager: nameOf(cast, asking.self), tick, kind: asking.topic.kind };
  return { ...rest, id, row: { ...row, ...named, ...verdictOf(refusal) }, content, step_row: null };
}
