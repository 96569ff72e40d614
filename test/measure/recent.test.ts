import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loopsIn, noteAnswer, type Repeats } from "../../src/measure/loops.js";
import { createPaceMeter } from "../../src/measure/pace.js";
import { keepRecent, type RecentCall, recentCalls } from "../../src/measure/recent.js";

/** The busy times that are left once plans that took this long have come in, one every ten ticks. */
function leftOf(...times: (number | Partial<RecentCall>)[]): number[] {
  const plan = { worker: "a", kind: "plan", failure: null };
  const calls = times.map((one, at) => ({
    ...plan,
    tick: 10 * at,
    ...(typeof one === "number" ? { busy_ms: one } : one),
  }));
  let kept: RecentCall[] = [];
  for (const call of calls) kept = recentCalls([...kept, call as RecentCall], call.tick);
  return kept.map(({ busy_ms }) => busy_ms);
}
const times = (count: number, ms: number): number[] => Array(count).fill(ms);

describe("the recent calls", () => {
  it.each([
    [1000, 100],
    [100, 1000],
  ])("begin again six plans after the speed goes from %i ms to %i", (before, after) => {
    expect(leftOf(...times(30, before), ...times(5, after))).toHaveLength(35);
    expect(leftOf(...times(30, before), ...times(6, after))).toEqual(times(6, after));
  });

  it("do not take a quick worker beside a slow one for a change of speed", () => {
    expect(leftOf({ worker: "slow", busy_ms: 1000 }, ...times(6, 100))).toHaveLength(7);
  });

  it("keep a call that timed out for 500 ticks, and no longer", () => {
    const timedOut = { failure: "timed out", busy_ms: 120_000 };
    expect(leftOf(timedOut, ...times(50, 100))).toContain(120_000);
    expect(leftOf(timedOut, ...times(51, 100))).not.toContain(120_000);
  });

  it("are the newest: all of the last 500 ticks, and at least ten", () => {
    fc.assert(
      fc.property(fc.array(fc.nat(3000), { size: "medium" }), (ticks) => {
        const items = ticks.toSorted((a, b) => a - b).map((tick) => ({ tick }));
        const recent = items.filter(({ tick }) => tick >= 2500).length;
        expect(keepRecent(items, 3000)).toEqual(items.slice(-Math.max(10, recent)));
      }),
    );
  });
});

describe("the pace that is seen, of a game that declares 10", () => {
  /** After ticks with these milliseconds between them. */
  const seenAfter = (gaps: number[], held = false): number | null => {
    const meter = createPaceMeter();
    let at = 0;
    for (const gap of gaps) {
      at += gap;
      if (held) meter.hold();
      meter.tick(at, 10);
    }
    return meter.seen(10);
  };

  it.each<[string, number[], number]>([
    ["ticks at 60 Hz", times(120, 1000 / 60), 60],
    ["runs six ticks at once, ten times a second", times(30, 100).flatMap((gap) => [gap, ...times(5, 0)]), 60],
    ["takes a turn every 4 s", times(5, 4000), 0.25],
    ["has a timer that runs a little late", times(60, 104), 10],
    ["sleeps for two minutes", [...times(20, 100), 125_000], 10],
    ["has only just begun", times(3, 700), 10],
  ])("and %s", (_, gaps, pace) => expect(seenAfter(gaps)).toBe(pace));

  it("is not that of a person who steps a paused world", () => expect(seenAfter(times(9, 2000), true)).toBe(10));

  it("gives way at once to a newly declared pace", () => {
    const meter = createPaceMeter();
    for (let at = 0; at < 3000; at += 20) meter.tick(at, 10);
    expect([meter.seen(10), meter.seen(5), meter.seen(null)]).toEqual([50, 5, null]);
  });
});

describe("a loop", () => {
  const loopsAfter = (kind: "plan" | "line", answers: string[], now = 0, cast = ["Ada"]): unknown[] => {
    const repeats: Repeats = new Map();
    for (const words of answers) noteAnswer(repeats, { id: 1, kind, words }, 0);
    return loopsIn(repeats, new Map(cast.map((name) => [name === "Ada" ? 1 : 2, name])), now).map(({ times }) => times);
  };
  const waits = Array(5).fill("wait");
  const hellos = ["Hello.", "hello", "Hello!"];

  it("is one plan five times in a row, until another comes", () => {
    const found = [waits.slice(1), waits, [...waits, "go home"]].map((plans) => loopsAfter("plan", plans));
    expect(found).toEqual([[], [5], []]);
  });

  it("is one line three times in a row, until its speaker has long been silent", () => {
    expect([loopsAfter("line", hellos, 1000), loopsAfter("line", hellos, 1001)]).toEqual([[3], []]);
  });

  it("ends when its character leaves", () => expect(loopsAfter("plan", waits, 0, ["Bo"])).toEqual([]));
});
