import { expect, it } from "vitest";
import type { World } from "../../src/game/world.js";
import { emptyTalkBudget, nextTalk, refill } from "../../src/schedule/talk-budget.js";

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

it("takes a reply first, and then a reflection ahead of chatter that has spent more", () => {
  const world = { cast: () => [1, 2].map((id) => ({ id, name: `No. ${id}`, persona: "" })) } as World;
  const characters = { 1: { since: 0, unembedded: 0, unreflected: 9, mindful: 2 } };
  const pending = [1, 2].map((turn) => ({ self: 2, tick: 0, topic: { kind: "line", hearer: 1, turn } as const }));
  const budget = { credit: { line: 900, reflection: 1000 }, pending };
  const next = (): unknown => nextTalk(budget, characters, world, TALK)?.topic;
  expect([next(), next(), next(), next()]).toMatchObject([{ turn: 2 }, { kind: "reflection" }, { turn: 1 }, undefined]);
});
