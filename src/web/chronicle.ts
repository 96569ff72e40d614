import type { BodyId } from "../game/verbs.js";
import type { Status } from "../run/status.js";
import type { Line } from "./frames.js";
import type { Timeline } from "./shapes.js";

export const TICKS_KEPT = 6000;
const TICKS_BETWEEN_ROUNDS = 10;
const TICKS_IN_THE_AIR = 70;

type Lane = Timeline["villagers"][number];

/** A moment known both by the wall clock and by its tick. */
export interface Mark {
  at: number;
  tick: number;
  pace: number;
}

/** The last few minutes of what the store does not keep, so that a page which opens late has a past to show. */
export interface Chronicle {
  note(status: Status): void;
  hear(line: Line): void;
  /** In order of time. */
  mark(mark: Mark): void;
  /** The first tick that it knows of. */
  readonly since: number;
  lanesFrom(tick: number): Lane[];
  readonly rounds: Timeline["rounds"];
  /** Each speaker's last line, while it is still in the air. */
  linesAt(tick: number): Line[];
  /** The tick, with its fraction, at a time on the wall clock. */
  tickAt(at: number): number;
}

export function startChronicle(opening: number, marks: Mark[] = []): Chronicle {
  let lanes = new Map<BodyId, Lane>();
  let last = opening;
  const rounds: Timeline["rounds"] = [];
  const lines = new Map<BodyId, Line>();
  const oldest = (): number => Math.max(opening, last - TICKS_KEPT);

  return {
    note: ({ tick, standings, round }) => {
      if (tick === last) return;
      const from = last;
      last = tick;
      const extended = standings.map(({ id, name, state }): [BodyId, Lane] => {
        const lane = lanes.get(id) ?? { id, name, spans: [] };
        const span = lane.spans.at(-1);
        if (span?.state === state) span.to = tick;
        else lane.spans.push({ from, to: tick, state });
        forget(lane.spans, ({ to }) => to < oldest());
        return [id, lane];
      });
      lanes = new Map(extended);
      if (round && tick - (rounds.at(-1)?.tick ?? -Infinity) >= TICKS_BETWEEN_ROUNDS)
        rounds.push({ tick, round_ticks: Math.round(round.round_ticks) });
      forget(rounds, (one) => one.tick < oldest());
    },
    hear: (line) => lines.set(line.speaker, line),
    mark: (mark) => {
      if (mark.tick !== marks.at(-1)?.tick) marks.push(mark);
      forget(marks, ({ tick }) => tick < oldest());
    },
    get since() {
      return oldest();
    },
    lanesFrom: (tick) =>
      [...lanes.values()].map((lane) => ({ ...lane, spans: lane.spans.filter(({ to }) => to > tick) })),
    rounds,
    linesAt: (tick) => [...lines.values()].filter((line) => tick - line.tick < TICKS_IN_THE_AIR),
    tickAt: (at) => {
      const index = marks.findLastIndex((mark) => mark.at <= at);
      const [before, after] = [marks[index], marks[index + 1]];
      const from = (mark: Mark): number => mark.tick + ((at - mark.at) * mark.pace) / 1000;
      // Counting back from the next mark, and no further than the last, steps over a pause.
      if (after) return Math.max(before?.tick ?? -Infinity, from(after));
      return before ? from(before) : opening;
    },
  };
}

function forget<Item>(items: Item[], old: (item: Item) => boolean): void {
  while (items[0] && old(items[0])) items.shift();
}
