import type { OpenCall } from "../run/status.js";
import { callsAround, type PlacedCall } from "../store/queries/recent.js";
import type { Sql } from "../store/sql.js";
import type { Timeline } from "./shapes.js";

type Lane = Timeline["workers"][number];
type Span = Lane["spans"][number];

/** Calls are read this many ticks at a time, since one query returns only so many. */
const BLOCK_TICKS = 500;
/** A block that ended this long ago gets no new calls but retries, and every query returns the newest of those. */
const SETTLED_AFTER_TICKS = 1000;
/** About a lane's width in pixels. Spans that are narrower than one of them are merged. */
const RESOLUTION = 600;

export type CallReader = (sql: Sql, history: number, from: number, to: number) => Promise<PlacedCall[]>;

/** Reads the calls for what was asked between two ticks. A page polls this, so settled blocks are read only once. */
export function createCallReader(): CallReader {
  let settled = new Map<number, PlacedCall[]>();
  let settledIn: number | undefined;
  return async (sql, history, from, to) => {
    if (history !== settledIn) settled.clear();
    const blocks = new Map<number, PlacedCall[]>();
    for (let start = Math.floor(from / BLOCK_TICKS) * BLOCK_TICKS; start <= to; start += BLOCK_TICKS)
      blocks.set(start, settled.get(start) ?? (await callsAround(sql, start, start + BLOCK_TICKS - 1)));
    settled = new Map([...blocks].filter(([start]) => start + BLOCK_TICKS + SETTLED_AFTER_TICKS <= to));
    settledIn = history;

    const distinct = new Map([...blocks.values()].flat().map((call) => [`${call.worker} ${+call.started_at}`, call]));
    return [...distinct.values()].sort((a, b) => +a.started_at - +b.started_at);
  };
}

/** A call that is still open, as one that has lasted until now. */
export function placedUntilNow({ worker, kind, ms, overdue }: OpenCall): PlacedCall {
  return {
    ...{ worker, kind, villager: null, row: null, failure: overdue ? "no answer yet" : null },
    ...{ started_at: new Date(Date.now() - ms), busy_ms: ms, load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0 },
  };
}

/** A lane for each worker that made a call in the window. `tickAt` places a time of the wall clock. */
export function workerLanes(
  calls: readonly PlacedCall[],
  { from, to }: { from: number; to: number },
  tickAt: (at: number) => number,
): Lane[] {
  const lanes = [...new Set(calls.map(({ worker }) => worker))].sort().map((name) => {
    const spans = calls
      .filter(({ worker }) => worker === name)
      .flatMap((call) => spansOf(call, tickAt))
      .filter((span) => span.to > from && span.from < to);
    return { name, spans: mergeNarrow(spans, (to - from) / RESOLUTION) };
  });
  return lanes.filter(({ spans }) => spans.length > 0);
}

/** A call records how long each part took but not when it began, so the parts are laid out in their usual order. */
function spansOf(call: PlacedCall, tickAt: (at: number) => number): Span[] {
  const { kind, villager, failure, row, busy_ms, load_ms, embed_ms } = call;
  const work = kind === "plan" ? "generate" : kind === "embed" ? "embed" : "talk";
  const parts: Partial<Record<Span["part"], number>> = failure
    ? { failed: busy_ms }
    : { load: load_ms, embed: embed_ms, [work]: busy_ms - load_ms - (work === "embed" ? 0 : embed_ms) };
  const what = [kind, villager && `for ${villager}`, failure && `(${failure})`].filter(Boolean).join(" ");

  let at = call.started_at.getTime();
  return (Object.entries(parts) as [Span["part"], number][])
    .filter(([, ms]) => ms > 0)
    .map(([part, ms]) => {
      at += ms;
      return { from: tickAt(at - ms), to: tickAt(at), part, ms: Math.round(ms), what, row };
    });
}

/** Joins neighbours that together are at most `width` wide. They show as a failure if one was, or else as the longest. */
function mergeNarrow(spans: readonly Span[], width: number): Span[] {
  const groups: { first: Span; all: Span[] }[] = [];
  for (const span of spans) {
    const group = groups.at(-1);
    if (group && span.to - group.first.from <= width) group.all.push(span);
    else groups.push({ first: span, all: [span] });
  }
  return groups.map(({ first, all }) => {
    if (all.length === 1) return first;
    const shown = all.find(({ part }) => part === "failed") ?? all.reduce((a, b) => (b.ms > a.ms ? b : a));
    const [to, ms] = [Math.max(...all.map((span) => span.to)), all.reduce((sum, span) => sum + span.ms, 0)];
    return { ...shown, from: first.from, to, ms, what: `${shown.what}, and ${all.length - 1} more` };
  });
}
