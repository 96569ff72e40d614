import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { details, headline } from "../../src/cli/report-text.js";
import type { Game, World } from "../../src/index.js";
import { type Playing, play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";
import { yard } from "../support/yard.js";

const REST = JSON.stringify({ steps: [{ verb: "wait", reason: "rest" }] });

/** Ada is the one whom the model steers. The tests tick it about 200 times a second, and it declares no pace. */
const withPlayers: Game<World> = {
  ...yard,
  world: () => ({ ...yard.world(undefined, null), busy: (id) => (id === 1 ? undefined : "played by a person") }),
};

describe("the verdict on a game with a loop of its own, one NPC and two players", () => {
  const closer = openCloser();
  let site: Site;
  let game: Playing<World>;
  const verdictSays = (words: RegExp): Promise<void> => game.until(() => words.test(game.planner.status().meaning));

  beforeAll(async () => {
    site = await openSite("embedded", { closer, model: { answer: () => REST, delayMs: 250 } });
    game = await play(site, withPlayers, { profile: "detailed" });
    await game.until(() => game.planner.status().loops.length > 0 && game.planner.status().pace_seen !== 10);
  });
  afterAll(closer.close);

  it("goes by the pace that is seen and the length of the plans that are made", () => {
    const { pace, pace_seen, round, plan_ticks } = game.planner.status();
    expect([pace, plan_ticks]).toEqual([10, 20]);
    expect(pace_seen).toBeGreaterThan(11);
    expect(round?.round_ticks).toBeCloseTo((round?.round_seconds ?? 0) * (pace_seen ?? 0));
  });

  it("counts only the NPC", async () => {
    const report = await game.planner.report();
    expect(report).toMatchObject({ villagers: 1, driven_by_game: ["Bo", "Cy"], by_villager: [{ villager: "Ada" }] });
    expect(report.on_plan_share).toBe(report.by_villager[0]?.on_plan_share);
    expect(headline(report)[0]).toContain("1 character (and 2 that the game drives)");
  });

  it("says that she is in a loop", async () => {
    expect(headline(await game.planner.report())).toContainEqual(
      expect.stringMatching(/Ada has planned "wait" \d+ times/),
    );
  });

  it("gives the disk as du does, by part", async () => {
    const report = await game.planner.report();
    const du = 1024 * Number.parseInt(execFileSync("du", ["-sk", site.data], { encoding: "utf8" }), 10);
    expect(report.disk_bytes / du).toBeCloseTo(1, 1);
    expect(Math.min(...Object.values(report.disk_parts))).toBeGreaterThan(0);
    expect(details(report).at(-1)).toContainEqual(expect.stringMatching(/write ahead log +[\d.]+ MB/));
  });

  it("says that calls fail, while they do", async () => {
    site.model.script(() => ({ fault: "bad-request" }));
    await verdictSays(/its calls fail/);
    expect(game.planner.status()).toMatchObject({ keeps_up: false, advice: expect.stringContaining("bad request") });
    site.model.script(() => REST);
    await verdictSays(/gets round/);
  });

  it("says that the server is gone, and keeps that as the run's last word", async () => {
    await site.model.close();
    await verdictSays(/cannot be reached/);
    const advice = expect.stringContaining("Check that the server is running");
    expect(await game.planner.finish()).toMatchObject({ keeps_up: false, advice });
  });
});

it("does not end a run in which every answer was refused by saying that the model keeps up", async () => {
  const site = await openSite("embedded", { model: { answer: () => "Sure!" } });
  const { planner, until } = await play(site, yard, { profile: "detailed" });
  await until(() => planner.status().refused >= 2);
  const meaning = expect.stringMatching(/^The model's plans are refused: (\d+) of the last \1 \(shape/);
  expect(await planner.finish("run")).toMatchObject({ keeps_up: false, meaning, accepted: 0 });
});
