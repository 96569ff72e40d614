import { describe, expect, it } from "vitest";
import type { Call } from "../../src/store/tables/call.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { yard } from "../support/yard.js";

const QUIET = { talk: { speech: false, reflection: false } };

describe.each(BACK_ENDS)("planning on %s", (backEnd) => {
  it("ranks a memory that the embedder refuses without its relevance, and says so", async () => {
    const embed = (texts: string[]): { fault: "too-long" } | undefined =>
      texts.some((text) => text.includes("odd")) ? { fault: "too-long" } : undefined;
    const site = await openSite(backEnd, { model: { embed, bothLoaded: true } });
    const { planner, tick, until, rows, failed } = await play(site, yard, QUIET);
    const texts = ["Bo in sight, looking odd", "Bo in sight, waving"];
    tick({ memories: texts.map((text) => ({ character: 1, kind: "saw", text, weight: 5 })) });
    await until(() => rows.some(({ villager }) => villager === "Ada") && planner.status().warning);

    const [call] = await planner.internals.store.sql<Call>(
      "SELECT recall FROM call JOIN request r ON r.id = request WHERE r.villager = 'Ada'",
    );
    expect(call?.recall?.top.map(({ id, relevance }) => [id, relevance > 0])).toEqual([
      [2, true],
      [1, false],
    ]);
    expect(planner.status().warning).toMatch(/cannot embed "Bo in sight, looking odd" .* no relevance/);
    expect(failed).toEqual([]);
  });

  it("goes on with no embedder, says so, and takes one up when it comes", async () => {
    const models = ["planner"];
    const site = await openSite(backEnd, { model: { models } });
    const { planner, tick, until, rows } = await play(site, yard, { ...QUIET, model: "planner", embedModel: "late" });
    tick({ memories: [{ character: 1, kind: "saw", text: "a crow", weight: 5 }] });
    await until(() => rows.length >= 3);
    expect(planner.status()).toMatchObject({
      trouble: null,
      warning: expect.stringMatching(/recency and weight.*--pull/),
    });
    models.push("late");
    await until(() => site.model.embedded.flat().includes("a crow") && !planner.status().warning);
  });

  it("goes on with an embedder that refuses every text", async () => {
    const site = await openSite(backEnd, { model: { embed: () => ({ fault: "bad-request" }) } });
    const { planner, until, rows } = await play(site, yard, QUIET);
    await until(() => rows.length >= 3);
    expect(planner.status().warning).toMatch(/recency and weight alone \(bad request/);
  });
});
