import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { roundOf } from "../../src/measure/round.js";
import { spreadOf, spreadOver } from "../../src/measure/spread.js";
import { sharesOf, verbFigures } from "../../src/measure/tally.js";
import { currentWorkers, loadsOf } from "../../src/measure/workload.js";

const village = { characters: 24, pace: 10, horizon: 160 };
const call = (kind, busy_ms, more = {}) => ({
  ...{ worker: "a", kind, failure: null, calls: 1, began: 0, ended: 1000 },
  ...{ busy_ms, load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0, ...more },
});
const round = (...calls) => roundOf(currentWorkers(loadsOf(calls)), village);

describe("the round", () => {
  it("is 856 ticks, and the share at most 0.187, for 418 ms and 3,149 ms and 24 villagers", () => {
    const found = round(call("embed", 418), call("plan", 3149));
    expect(Math.round(found.round_ticks)).toBe(856);
    expect(found.share_at_most).toBeCloseTo(0.187, 3);
    expect(found).toMatchObject({ plan_ms: 3567, capacity: 4, horizon_that_fits: 857, workers_that_fit: 6 });
    expect(found.pace_that_fits).toBeCloseTo(1.87, 2);
  });

  it("charges a plan for all of the worker's time, and says where it went", () => {
    const plan = call("plan", 1000, { load_ms: 100, embed_ms: 50, prompt_ms: 300, output_ms: 500, calls: 2 });
    const found = round(plan, call("line", 400), call("plan", 600, { failure: "timed out" }));
    expect(found.split_ms).toEqual({ load: 50, embed: 25, prompt: 150, output: 250, talk: 200, failed: 300, rest: 25 });
    expect(found.plan_ms).toBe(1000);
  });

  it("adds the rates of workers that work together", () => {
    expect(round(call("plan", 1000), call("plan", 500, { worker: "b" }))).toMatchObject({
      round_ticks: 80,
      workers: 2,
      share_at_most: 1,
    });
  });

  it("does not add the rate of a worker that was replaced, or that left", () => {
    expect(round(call("plan", 500), call("plan", 1000, { worker: "b", began: 2000, ended: 3000 })).round_ticks).toBe(
      240,
    );
    expect(round(call("plan", 500), call("plan", 1000, { worker: "b", ended: 100_000 })).round_ticks).toBe(240);
  });

  it("is not known until a plan is answered", () => {
    expect([round(), round(call("embed", 400), call("plan", 9, { failure: "busy" }))]).toEqual([null, null]);
  });
});

it("shares are of all villager-ticks", () => {
  expect(
    sharesOf([
      [100, 50, 10],
      [300, 50, 30],
    ]),
  ).toEqual({ on_plan_share: 0.25, active_share: 0.1 });
});

it("the mix of verbs counts refused steps too, and lists a verb that never fell due", () => {
  expect(
    verbFigures(
      ["go", "say"],
      [
        ["go", 2, 1],
        ["go", 1, 0],
      ],
    ),
  ).toEqual([
    { verb: "go", passed: 3, refused: 1, mix: 1 },
    { verb: "say", passed: 0, refused: 0, mix: 0 },
  ]);
});

it("a spread sorts by value, and takes the middle of an even count", () => {
  expect(spreadOf([100, 9, 20, 30])).toEqual({ least: 9, median: 25, most: 100 });
});

it("a histogram has the spread of its values written out", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(20), fc.integer({ min: 1, max: 4 })), { minLength: 1 }), (histogram) => {
      const all = histogram.flatMap(([value, times]) => Array(times).fill(value)).sort((a, b) => a - b);
      const median = (all[(all.length - 1) >> 1] + all[all.length >> 1]) / 2;
      expect(spreadOver(histogram)).toEqual({ least: all[0], median, most: all.at(-1) });
    }),
  );
});
