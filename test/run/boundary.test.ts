import { createHook } from "node:async_hooks";
import { describe, expect, it } from "vitest";
import { retry } from "../../src/jobs/client.js";
import { openBroker, queueName } from "../../src/jobs/queue.js";
import { readWorld } from "../../src/store/tables/world.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { startStandIn, usualAnswer } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";
import { CAST, yard } from "../support/yard.js";

const SILENT = { talk: { speech: false, reflection: false } };

describe.each(BACK_ENDS)("the boundary on %s", (backEnd) => {
  it("goes on with no model server, says why, and plans once one appears", async () => {
    const site = await openSite(backEnd);
    await site.model.close();
    const { planner, until, rows, failed } = await play(site, yard);
    await until(() => planner.tick > 50 && planner.status().trouble?.includes("unreachable"));
    const standing = { state: "unreachable", words: expect.stringContaining(`127.0.0.1:${site.model.port}`) };
    expect(planner.status().standings).toMatchObject(CAST.map(() => standing));

    site.closer.adopt(await startStandIn({ port: site.model.port }));
    await until(() => new Set(rows.map(({ villager }) => villager)).size === CAST.length);
    expect([failed, planner.status().trouble]).toEqual([[], null]);
    expect(site.logged).toContain("the model server is back");
  });

  it("goes on under a model that never answers, refuses a second run, and resumes the open request", async () => {
    const site = await openSite(backEnd, { model: { answer: () => ({ fault: "hang" }) } });
    const first = await play(site, yard);
    await first.until(() => site.model.generated.length === 1);
    const askedAt = first.planner.tick;
    await first.until(() => first.planner.tick > askedAt + 100);
    expect(first.planner.status().standings.map(({ words }) => words)).toEqual([
      "being asked for a plan",
      "waiting: 1st in line",
      "waiting: 2nd in line",
    ]);
    await expect(play(site, yard)).rejects.toThrow("is already running");
    await first.planner.close();

    site.model.script(usualAnswer);
    const second = await play(site, yard);
    expect(second.planner.tick).toBe(first.planner.tick);
    await second.until(() => second.planner.orders.length > 0);
    expect(site.model.generated[1]).toEqual(site.model.generated[0]);
  });

  it("starts no I/O while it is crossed, and pauses the world only when the unsaved work fills its buffer", async () => {
    const site = await openSite(backEnd);
    site.configure("thought.json", { planning: { staleness: 1_000_000, unsaved_ticks: 40 } });
    const { planner, tick, until, rows } = await play(site, yard);
    const begun = new Set<string>();
    const hook = createHook({ init: (_id, type) => void begun.add(type) });
    const cross = planner.boundary;
    planner.boundary = (happened) => {
      hook.enable();
      const orders = cross(happened);
      hook.disable();
      return orders;
    };
    await until(() => rows.length > 5);
    planner.boundary = cross;
    expect([...begun].sort()).toEqual(["Microtask", "PROMISE"]);

    // With no turn of the event loop, no save can land.
    await planner.save();
    const from = planner.tick;
    while (!planner.full) tick({ memories: [{ character: 1, kind: "saw", text: "a leaf", weight: 1 }] });
    expect(planner.tick - from).toBeLessThanOrEqual(80);
    expect(tick).toThrow("the buffer of unsaved work is full");
    await planner.save();
    expect(await site.visit(({ sql }) => sql("SELECT FROM memory"))).toHaveLength(planner.tick - from);
  });

  it("keeps a stale retry's row, asks that villager afresh first in line, and lets no late answer displace a plan", async () => {
    const site = await openSite(backEnd, { model: { answer: () => ({ fault: "bad-request" }) } });
    site.configure("thought.json", { planning: { staleness: 100 } });
    const first = await play(site, yard, SILENT);
    await first.until(() => first.failed.length >= 7);
    await first.planner.settle();
    first.planner.pace = null;
    const failedBy = first.planner.tick;
    await first.until(() => first.planner.tick > failedBy + 101);
    await first.planner.save();

    site.model.script(usualAnswer);
    const store = await site.open("visit");
    const broker = site.closer.adopt(await openBroker(store, site.env.REDIS_URL, site.log));
    const queue = broker.queue(queueName((await readWorld(store)).key));
    // Whoever failed last would be asked last.
    const [last] = await store.sql<{ name: string }>(
      "SELECT villager AS name FROM request WHERE kind = 'plan' ORDER BY id DESC LIMIT 1",
    );
    const [older, newer] = await store.sql<{ id: number }>("SELECT id FROM request WHERE villager = $1 ORDER BY id", [
      last?.name,
    ]);
    const send = (request = 0): ReturnType<typeof retry> => retry(store.sql, queue, request, async () => {});
    expect((await send(newer?.id)).row).toMatchObject({ verdict: "accepted" });
    expect((await send(older?.id)).row).toMatchObject({ reason: expect.stringContaining("overtaken") });
    await first.until(() => first.rows.length === 3);
    expect(first.rows.find(({ kind }) => kind === "step")).toMatchObject({ failed: "freshness", villager: last?.name });

    expect(first.planner.status().failed_calls).toBe((await first.planner.report()).failed_calls);
    const asked = await store.sql("SELECT FROM request");
    first.planner.pace = 10;
    await first.until(() => first.rows.length > 3);
    const next = "SELECT villager FROM request WHERE id > $1 AND kind = 'plan' ORDER BY id LIMIT 1";
    expect(await store.sql(next, [asked.length])).toEqual([{ villager: last?.name }]);
  });

  it("turns a retried line and a retried reflection into memories, once each", async () => {
    const site = await openSite(backEnd);
    site.model.script((asked) => (asked.choices ? sociable(asked) : { fault: "bad-request" }));
    const { planner, tick, until, rows } = await play(site, yard);
    const store = await site.open("visit");
    tick({ memories: Array(5).fill({ character: 1, kind: "saw", text: "Bo waved", weight: 10, about: [2] }) });
    const failed = (): Promise<{ id: number }[]> =>
      store.sql(
        "SELECT min(r.id) AS id FROM request r JOIN call ON call.request = r.id WHERE failure IS NOT NULL GROUP BY kind",
      );
    await until(async () => (await failed()).length === 2);
    planner.pace = null;
    await planner.settle();

    site.model.script(sociable);
    const broker = site.closer.adopt(await openBroker(store, site.env.REDIS_URL, site.log));
    const queue = broker.queue(queueName((await readWorld(store)).key));
    for (const { id } of [...(await failed()), ...(await failed())]) await retry(store.sql, queue, id, async () => {});
    await until(() => rows.filter(({ kind }) => kind !== "plan").length === 2);
    await planner.save();
    expect(await store.sql("SELECT kind, count(*) FROM memory WHERE kind <> 'saw' GROUP BY 1 ORDER BY 1")).toEqual([
      { kind: "did", count: 1 },
      { kind: "heard", count: 2 },
      { kind: "thought", count: 1 },
    ]);
  });
});
