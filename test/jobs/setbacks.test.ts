import { describe, expect, it, vi } from "vitest";
import { requestLook } from "../../src/jobs/client.js";
import type { Look } from "../../src/jobs/look.js";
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

  it("names a paused queue, after a restart too, and goes on once it is resumed", async () => {
    const site = await openSite(backEnd);
    const before = await play(site, yard, { worker: false });
    await before.planner.internals.queue.pause();
    await before.planner.close();

    const { planner, until, rows } = await play(site, yard, QUIET);
    const { queue } = planner.internals;
    await until(() => planner.status().trouble?.match(/queue is paused.*Resume it in bull-board/));
    expect(site.logged).toContain(planner.status().trouble);
    await expect(requestLook(queue, {} as Look, async () => {})).rejects.toThrow("the queue is paused");
    await queue.resume();
    await until(() => rows.length > 0 && planner.status().trouble === null);
  });

  it.each([
    ["OOM command not allowed when used memory > 'maxmemory'.", /Redis is full.*Raise its maxmemory/],
    ["READONLY You can't write against a read only replica.", /the queue has failed \(READONLY/],
  ])("names the queue's error %s until it takes jobs again", async (message, words) => {
    const site = await openSite(backEnd);
    const { planner, until, rows } = await play(site, yard, QUIET);
    const add = vi.spyOn(planner.internals.queue, "add").mockRejectedValue(new Error(message));
    await until(() => planner.status().trouble?.match(words));
    add.mockRestore();
    await until(() => rows.length > 0 && planner.status().trouble === null);
    expect(site.logged.filter((line) => words.test(line))).toHaveLength(1);
  });

  it("calls an SQL error inside a job an internal error, and logs its stack", async () => {
    const site = await openSite(backEnd);
    const { planner, until, failed } = await play(site, yard, QUIET);
    const { sql } = planner.internals.store;
    await sql("ALTER TABLE text_vector RENAME TO mislaid");
    await until(() => failed.length > 0);
    expect(await sql("SELECT DISTINCT failure FROM call")).toEqual([{ failure: "internal error" }]);
    expect(site.logged).toContainEqual(expect.stringMatching(/^internal error: .*text_vector.*\n\s+at /));
  });
});
