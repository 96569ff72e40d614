import { expect, it } from "vitest";
import { emptyTalkBudget, refill } from "../../src/schedule/talk-budget.js";

const TALK = { share: 0.25, speech: true, turns: 2, reflection: true, threshold: 1 };

it.each([
  ["a call of 2 s in full", 2000, 1000, 160],
  ["a slow model's call of 40 s in full", 40_000, 20_000, 3200],
  ["only 10 s of a call that timed out", 120_000, 1000, 800],
  ["only 10 s of a night's sleep, before any plan has been timed", 8 * 3_600_000, 0, 800],
])("has talk repay %s", (_what, spentMs, planMs, ticks) => {
  const budget = { ...emptyTalkBudget(), credit: { line: -spentMs, reflection: -spentMs } };
  for (let tick = 0; tick < ticks; tick++) refill(budget, 100, planMs, TALK);
  expect(budget.credit).toEqual({ line: 0, reflection: 0 });
});
