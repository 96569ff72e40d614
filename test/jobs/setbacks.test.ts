import { describe, expect, it, onTestFinished, vi } from "vitest";
import { closingAfter } from "../../src/base/closer.js";
import { queueWithWorker } from "../../src/cli/queue-access.js";
import { openTerminal } from "../../src/cli/terminal.js";
import { requestLook } from "../../src/jobs/client.js";
import type { Look } from "../../src/jobs/look.js";
import type { Sql } from "../../src/store/sql.js";
import { appendCall, type Call } from "../../src/store/tables/call.js";
import { endRequest } from "../../src/store/tables/pending.js";
import { addRequests } from "../../src/store/tables/request.js";
import { readRun } from "../../src/store/tables/run.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, dataOf, openSite } from "../support/site.js";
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

  it("starts its worker when a run at full pace is given a pace", async () => {
    const site = await openSite(backEnd);
    const { planner, tick, until, rows } = await play(site, yard, { ...QUIET, pace: null });
    tick();
    expect(await planner.internals.store.sql("SELECT FROM worker")).toEqual([]);
    planner.pace = 10;
    await until(() => rows.length > 0);
  });

  it("takes the result of a retry that fails just as the last did", async () => {
    const site = await openSite(backEnd);
    const { planner, until, failed } = await play(site, yard, { worker: false });
    const { store, run } = planner.internals;
    const times = { started_at: new Date(), busy_ms: 1, load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0 };
    const fail = async (sql: Sql): Promise<void> => {
      await appendCall(sql, { request: 99, worker: "w", ...times, failure: "busy", message: "busy" });
      await endRequest(sql, 99, "failed");
    };
    await store.transaction((sql) => addRequests(sql, [{ id: 99, run, tick: 0, asking: null }]).then(() => fail(sql)));
    await until(() => failed.length === 1);
    // In one transaction, as when the save that clears the first and the second failure fall between two reads.
    await store.transaction((sql) => sql("DELETE FROM pending").then(() => fail(sql)));
    await until(async () => failed.length === 2 && (await store.sql("SELECT FROM pending")).length === 0);
  });

  it("gives each of two commands that name a model a queue of its own", async () => {
    const site = await openSite(backEnd, { model: { models: ["one", "two", "embedder"], delayMs: 50 } });
    await play(site, yard, { worker: false });
    const store = await site.open("visit");
    for (const [name, value] of Object.entries(site.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { settings } = await readRun(store.sql, 1);
    const asking = { topic: { kind: "plan" as const }, self: 1, tick: 0, view: yard.world(undefined, null).view(1) };
    const look = { at: "plan", asking, settings, dry: false, schema: true, why: false } as const;
    const answerersOf = (model: string): Promise<unknown[]> =>
      closingAfter(async (closer) => {
        const flags = { model, embedModel: "embedder", data: dataOf(site) };
        const { queue, check } = await queueWithWorker(store, flags, closer.adopt(openTerminal()), closer, "private");
        return Promise.all([1, 2, 3, 4].map(async () => (await requestLook(queue, look, check)).reply?.model));
      });
    expect(await Promise.all(["one", "two"].map(answerersOf))).toEqual([Array(4).fill("one"), Array(4).fill("two")]);
  });

  it("makes no other call after a 429 that names no wait, and says why", async () => {
    const site = await openSite(backEnd, { model: { answer: () => ({ fault: "429" }) } });
    const { planner, until } = await play(site, yard, QUIET);
    // On a busy machine, the call may be reported as slow before it is refused.
    await until(() => planner.status().warning?.startsWith("rate limited"));
    expect(planner.status().warning).toMatch(/^rate limited: .*raise the account's limit/);
    expect(site.model.generated).toHaveLength(1);
  });

  it.each([
    ["401", /bad key: .*Check the API key/],
    ["402", /no credit: .*Add credit/],
  ] as const)("pauses on a %s, with its own advice", async (fault, words) => {
    const site = await openSite(backEnd, { model: { answer: () => ({ fault }) } });
    const { planner, until, failed } = await play(site, yard, QUIET);
    await until(() => planner.status().trouble?.match(words) && site.model.generated.length > 1 && failed.length > 0);
    expect(failed).toHaveLength(1);
  });
});
