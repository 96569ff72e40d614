import { describe, expect, it } from "vitest";
import { SHIPPED_DAY } from "../src/base/package.js";
import { villageToReplay } from "../src/cli/village.js";
import { spanOf } from "../src/game/verbs.js";
import { readRecording } from "../src/recording/file.js";
import { rejudge } from "../src/recording/rejudge.js";
import { replayTicks } from "../src/recording/replay.js";

const day = await readRecording(SHIPPED_DAY);
const answered = [];
for await (const exchange of day.exchanges()) if (exchange.row) answered.push(exchange);

describe("the shipped day", () => {
  it("names the model and digest of every answer", () => {
    for (const { row } of answered) expect(`${row.model} ${row.digest}`).toMatch(/^\S+ [0-9a-f]{64}$/);
  });

  it("has an accepted plan for every villager, and lines and reflections too", () => {
    const accepted = answered.filter(({ row }) => row.verdict === "accepted");
    const of = (kind) => accepted.filter(({ asking }) => asking.topic.kind === kind);
    expect(new Set(of("plan").map(({ asking }) => asking.self)).size).toBe(24);
    expect(Math.min(of("line").length, of("reflection").length)).toBeGreaterThan(0);
    expect(accepted).toEqual(expect.arrayContaining(answered.filter(({ adopted }) => adopted !== null)));
  });

  it("keeps just the plans that fit a horizon of 40, and verb is the check that refuses the rest", async () => {
    const { verbs } = day.header.runs[0].settings.law;
    const plans = answered.filter(({ row }) => row.kind === "plan" && row.verdict === "accepted");
    const fitting = plans.filter(({ content }) => spanOf(verbs, content.steps) <= 40).length;
    const { before, after } = await rejudge(day, (law) => ({ ...law, horizon: 40 }));
    expect([before.accepted, after.accepted ?? 0]).toEqual([plans.length, fitting]);
    expect(fitting).toBeLessThan(plans.length);
    expect(after.verb).toBeGreaterThanOrEqual(plans.length - fitting);
  });

  it("replays to its recorded state hashes, with plans moving bodies", async () => {
    let [ticks, active] = [0, 0];
    for await (const { happened } of replayTicks(day, villageToReplay(day))) {
      ticks++;
      active += happened.active.length;
    }
    expect(ticks).toBeGreaterThanOrEqual(2000);
    expect(active / (24 * ticks)).toBeGreaterThan(0.05);
  });
});
