import { expect, it } from "vitest";
import type { Status } from "../../src/run/status.js";
import type { State } from "../../src/schedule/standing.js";
import type { ProposalRow } from "../../src/store/tables/proposal.js";
import { watchForBadRun } from "../../src/web/bad-run.js";
import { startChronicle, TICKS_KEPT } from "../../src/web/chronicle.js";

const at = (tick: number, state: State): Status =>
  ({ tick, round: null, standings: [{ id: 1, name: "Halla", state, words: "" }] }) as Status;

it("joins the samples of one state into a span, and forgets spans that are too old", () => {
  const chronicle = startChronicle(0);
  for (const status of [at(3, "waiting"), at(6, "waiting"), at(9, "on plan")]) chronicle.note(status);
  expect(chronicle.lanesFrom(0)[0]?.spans).toEqual([
    { from: 0, to: 6, state: "waiting" },
    { from: 6, to: 9, state: "on plan" },
  ]);
  chronicle.note(at(TICKS_KEPT + 100, "waiting"));
  expect(chronicle.lanesFrom(0)[0]?.spans).toHaveLength(1);
});

it("gives a time inside a pause the tick at which the world stood", () => {
  const chronicle = startChronicle(0);
  chronicle.mark({ at: 1000, tick: 10, pace: 10 });
  chronicle.mark({ at: 61_000, tick: 12, pace: 10 });
  expect([500, 30_000, 60_900, 61_500].map(chronicle.tickAt)).toEqual([5, 10, 11, 17]);
});

it("calls it trouble when plan after plan is refused, until one is accepted", () => {
  const badRun = watchForBadRun();
  const refused = { kind: "plan", failed: "shape", reason: "it is prose" } as ProposalRow;
  for (let times = 0; times < 7; times++) badRun.row(refused);
  expect(badRun.trouble()).toBeUndefined();
  badRun.row(refused);
  expect(badRun.trouble()).toMatch(/last 8 plans were all refused \(shape: it is prose\).*--model/);
  badRun.row({ ...refused, failed: null });
  expect(badRun.trouble()).toBeUndefined();
});
