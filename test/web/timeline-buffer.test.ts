import { expect, it } from "vitest";
import type { Status } from "../../src/run/status.js";
import type { CharacterState } from "../../src/schedule/standing.js";
import { createTimelineBuffer, TICKS_KEPT } from "../../src/web/timeline-buffer.js";

const at = (tick: number, state: CharacterState): Status =>
  ({ tick, round: null, standings: [{ id: 1, name: "Halla", state, words: "" }] }) as Status;

it("joins the samples of one state into a span, and forgets spans that are too old", () => {
  const timeline = createTimelineBuffer(0);
  for (const status of [at(3, "waiting"), at(6, "waiting"), at(9, "on plan")]) timeline.addStatus(status);
  expect(timeline.lanesFrom(0)[0]?.spans).toEqual([
    { from: 0, to: 6, state: "waiting" },
    { from: 6, to: 9, state: "on plan" },
  ]);
  timeline.addStatus(at(TICKS_KEPT + 100, "waiting"));
  expect(timeline.lanesFrom(0)[0]?.spans).toHaveLength(1);
});

it("gives a time inside a pause the tick at which the world stood", () => {
  const timeline = createTimelineBuffer(0);
  timeline.addMark({ at: 1000, tick: 10, pace: 10 });
  timeline.addMark({ at: 61_000, tick: 12, pace: 10 });
  expect([500, 30_000, 60_900, 61_500].map(timeline.tickAt)).toEqual([5, 10, 11, 17]);
});
