import type { BodyId } from "../game/verbs.js";
import type { Status } from "../run/status.js";
import type { Line, Timeline } from "./shapes.js";

export const TICKS_KEPT = 6000;
const TICKS_BETWEEN_ROUNDS = 10;
/** How long a speech bubble stays on the map. */
const BUBBLE_TICKS = 70;

type Lane = Timeline["villagers"][number];

/** A moment known both by the wall clock and by its tick. */
export interface Mark {
  at: number;
  tick: number;
  pace: number;
}

/** Recent states, rounds and lines. The store keeps none of these, and a page that opens late still has to show them. */
export interface TimelineBuffer {
  addStatus(status: Status): void;
  addLine(line: Line): void;
  /** Marks must be added in order of time. */
  addMark(mark: Mark): void;
  /** The first tick that it knows of. */
  readonly since: number;
  lanesFrom(tick: number): Lane[];
  readonly rounds: Timeline["rounds"];
  /** Each speaker's last line, if its bubble is still up. */
  linesAt(tick: number): Line[];
  /** The tick, with its fraction, at a time on the wall clock. */
  tickAt(at: number): number;
}

export function createTimelineBuffer(firstTick: number, marks: Mark[] = []): TimelineBuffer {
  let lanes = new Map<BodyId, Lane>();
  let last = firstTick;
  const rounds: Timeline["rounds"] = [];
  const lines = new Map<BodyId, Line>();
  const oldest = (): number => Math.max(firstTick, last - TICKS_KEPT);

  return {
    addStatus: ({ tick, standings, run, round, round_span, plan_ticks }) => {
      if (tick === last) return;
      const from = last;
      last = tick;
      const extended = standings.map(({ id, name, state }): [BodyId, Lane] => {
        const lane = { id, name, spans: lanes.get(id)?.spans ?? [] };
        const span = lane.spans.at(-1);
        if (span?.state === state) span.to = tick;
        else lane.spans.push({ from, to: tick, state });
        dropOldest(lane.spans, ({ to }) => to < oldest());
        return [id, lane];
      });
      lanes = new Map(extended);
      if (round && round_span?.run === run && tick - (rounds.at(-1)?.tick ?? -Infinity) >= TICKS_BETWEEN_ROUNDS)
        rounds.push({
          tick,
          round_ticks: Math.round(round.round_ticks),
          plan_ticks: plan_ticks && Math.round(plan_ticks),
        });
      dropOldest(rounds, (one) => one.tick < oldest());
    },
    addLine: (line) => lines.set(line.speaker, line),
    addMark: (mark) => {
      if (mark.tick !== marks.at(-1)?.tick) marks.push(mark);
      dropOldest(marks, ({ tick }) => tick < oldest());
    },
    get since() {
      return oldest();
    },
    lanesFrom: (tick) =>
      [...lanes.values()].map((lane) => ({ ...lane, spans: lane.spans.filter(({ to }) => to > tick) })),
    rounds,
    linesAt: (tick) => [...lines.values()].filter((line) => tick - line.tick < BUBBLE_TICKS),
    tickAt: (at) => {
      const index = marks.findLastIndex((mark) => mark.at <= at);
      const [before, after] = [marks[index], marks[index + 1]];
      const from = (mark: Mark): number => mark.tick + ((at - mark.at) * mark.pace) / 1000;
      // The world may have paused between two marks. Counting back from the later one keeps the pause out of the ticks.
      if (after) return Math.max(before?.tick ?? -Infinity, from(after));
      return before ? from(before) : firstTick;
    },
  };
}

function dropOldest<Item>(items: Item[], old: (item: Item) => boolean): void {
  while (items[0] && old(items[0])) items.shift();
}
