import { describeHistory } from "../../measure/history.js";
import { describeLoop, LOOP_ADVICE } from "../../measure/loops.js";
import type { Report } from "../../measure/report.js";
import { PART_LABELS, PARTS, type Round } from "../../measure/round.js";
import { describeGrid, type Society } from "../../measure/society.js";
import { describeSpan } from "../../measure/span.js";
import type { Founding } from "../../run/founding.js";
import { type Founded, VILLAGE } from "../../sim/game.js";
import { countVerdicts, ROWS_COUNTED, type VerdictCount } from "../../store/queries/recent.js";
import { lastPlanRow } from "../../store/queries/report.js";
import { societyOf } from "../../store/queries/society.js";
import type { Store } from "../../store/store.js";
import type { ProposalRow } from "../../store/tables/proposal.js";
import { type Run, readRun } from "../../store/tables/run.js";
import { readWorld } from "../../store/tables/world.js";
import { percent, rounded } from "../print.js";
import {
  adviceOf,
  castOf,
  conductLines,
  failureTable,
  fitLine,
  periodTable,
  scopeOf,
  talkTable,
  verbTable,
  villagerTable,
  waitLines,
} from "../report-text.js";
import { facts, folded, jsonOf, paragraphs, section, tableOf, writeDocument } from "./document.js";
import { type Bar, bars, type Colour, legend, overTime, societyGrid } from "./figures.js";
import { type Content, html } from "./markup.js";

const MOST_REASONS = 10;

/** Writes a report's figures, with what else the store knows of the same runs. */
export async function writeReport(file: string, report: Report, store: Store): Promise<void> {
  const { sql } = store;
  const founding = (await readWorld(store)).founding as Founding;
  const row = await lastPlanRow(sql, report);
  const run = await readRun(sql, row?.run ?? (report.runs.at(-1) as number));
  const society = await societyOf(sql, run, { from: report.from_tick + 1, to: report.to_tick });
  const reasons = await countVerdicts(sql, { verdict: "refused" });
  writeDocument(file, `${founding.game}: ${castOf(report)}, to tick ${report.to_tick}`, [
    verdictSection(report),
    roundSection(report),
    costSection(report),
    refusalSection(report, reasons),
    planSection(report),
    societySection(society),
    settingsSection(report, founding, run, row),
  ]);
}

export function verdictOf({ keeps_up, meaning }: Pick<Report, "keeps_up" | "meaning">): Content {
  return html`<p class="verdict" data-keeps-up="${String(keeps_up)}">${meaning}</p>\n`;
}

/** Where a worker's time goes for each plan. */
export function costBars({ plan_ms, split_ms }: Round): Content {
  const parts = PARTS.filter((part) => split_ms[part] >= 0.5).map(
    (part): Bar => ({
      label: PART_LABELS[part],
      parts: [[split_ms[part], "var(--blue)"]],
      note: `${rounded(split_ms[part])} ms`,
    }),
  );
  return parts.length > 0 && bars("The cost of a plan, by part", parts, plan_ms);
}

export function ticksBar(label: string, ticks: number, colour: Colour): Bar {
  return { label, parts: [[ticks, colour]], note: `${rounded(ticks)} ticks` };
}

function verdictSection(report: Report): Content {
  const { round, round_span, plan_ticks, horizon, history } = report;
  const lengths = round && [
    ticksBar("the round", round.round_ticks, "var(--blue)"),
    ...(plan_ticks === null ? [] : [ticksBar("a plan, on average", plan_ticks, "var(--amber)")]),
    ticksBar("the horizon", horizon, "var(--grey)"),
  ];
  const shares = {
    "on plan": percent(report.on_plan_share),
    active: percent(report.active_share),
    "plans accepted": report.accepted,
    refused: report.refused,
    "failed calls": report.failed_calls,
  };
  return section(
    "Does the model keep up?",
    verdictOf(report),
    paragraphs(
      adviceOf(report),
      history.id > 1 && `This is ${describeHistory(history)}.`,
      "The round is the ticks that the model takes to get round everybody. The horizon is the most that one plan may last.",
      round_span && `Over ${describeSpan(round_span)}:`,
    ),
    lengths && bars("The round against the horizon", lengths),
    paragraphs(`Over ${scopeOf(report)}:`),
    facts(shares, "tiles"),
  );
}

function roundSection(report: Report): Content {
  const levels = report.periods.flatMap(({ from, to, round_ticks: value }) =>
    value === null ? [] : { from, to, value },
  );
  const horizon = { value: report.horizon, label: `horizon ${report.horizon}` };
  return section(
    "The round over time",
    paragraphs(
      levels.length > 0
        ? "Its length in each span of ticks, in red where it is over the horizon."
        : "No round was measured.",
    ),
    levels.length > 0 && overTime("The round over time", levels, horizon),
    folded("As a table", tableOf(periodTable(report))),
  );
}

function costSection({ round, round_span, noun }: Report): Content {
  if (!round || !round_span) return undefined;
  return section(
    "The cost of a plan",
    paragraphs(`A plan costs ${rounded(round.plan_ms)} ms, over ${describeSpan(round_span)}.`),
    costBars(round),
    paragraphs(fitLine(round, noun)),
  );
}

function refusalSection(report: Report, reasons: readonly VerdictCount[]): Content {
  const [early, late] = ["var(--red)", "var(--amber)"] as const;
  const checks = report.refusals.map(
    ({ check, on_arrival, when_due }): Bar => ({
      label: check,
      parts: [
        [on_arrival, early],
        [when_due, late],
      ],
      note: `${on_arrival} + ${when_due}`,
    }),
  );
  const commonest = reasons.slice(0, MOST_REASONS).map(({ rows, failed, reason }) => [rows, failed, reason]);
  return section(
    "Refusals",
    legend([
      ["refused on arrival", early],
      ["refused when due", late],
    ]),
    bars("Refusals by check", checks),
    commonest.length > 0 &&
      paragraphs(`The commonest reasons in the whole ledger, of its newest ${ROWS_COUNTED} refusals at most:`),
    tableOf([["rows", "check", "reason, for example"], commonest]),
    tableOf(failureTable(report)),
  );
}

function planSection(report: Report): Content {
  const { loops, noun } = report;
  return section(
    "The plans",
    paragraphs(...waitLines(report), ...conductLines(report)),
    tableOf(verbTable(report)),
    tableOf(talkTable(report)),
    loops.length > 0 && folded(`In a loop: ${loops.length}`, paragraphs(...loops.map(describeLoop), LOOP_ADVICE)),
    folded(`Each ${noun.one}`, tableOf(villagerTable(report))),
  );
}

function societySection(society: Society): Content {
  const latest = society.latest.map(({ row, tick, words }) => [row, tick, words]);
  return section(
    "Who did what to whom",
    society.count === 0
      ? paragraphs("Nobody has dealt with anybody.")
      : [
          societyGrid(society),
          paragraphs(describeGrid(society)),
          folded(`The latest ${latest.length}`, tableOf([["row", "tick", "dealing"], latest])),
        ],
  );
}

function settingsSection(report: Report, { game, world }: Founding, run: Run, row: ProposalRow | undefined): Content {
  const { law } = run.settings;
  return section(
    `The model and settings of run ${run.id}`,
    facts({
      model: row?.model ?? run.model ?? "none",
      digest: row?.digest,
      adapter: row?.settings.adapter,
      "embedding model": run.embed_model,
      "its digest": run.embed_digest,
      profile: run.profile,
      temperature: run.settings.profile.temperature,
      "ticks a second": report.pace?.toPrecision(3),
      "a plan": `at most ${law.length} steps and ${law.horizon} ticks`,
      seed: game === VILLAGE ? (world as Founded).seed : null,
      release: run.release,
      "state hash": report.to_tick === report.tick ? report.state_sha256 : null,
    }),
    folded("All of its settings", jsonOf(run.settings)),
  );
}
