import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { headline } from "../../src/cli/report-text.js";
import { type Game, Misuse, type OpenPlanner, openPage, openPlanner, type Ticking } from "../../src/index.js";
import { sendAgain } from "../../src/jobs/client.js";
import { readRecording, writeRecording } from "../../src/recording/file.js";
import { type Recording, recordingOf } from "../../src/recording/recording.js";
import { replayToEnd, worldToReplay } from "../../src/recording/replay.js";
import { restore } from "../../src/recording/restore.js";
import { MOST_SLOTS } from "../../src/run/slots.js";
import type { Sql } from "../../src/store/sql.js";
import { failedRequests } from "../../src/store/tables/call.js";
import { memoriesAfter } from "../../src/store/tables/memory.js";
import type { Recalled, Story, Villager } from "../../src/web/shapes.js";
import { BACK_ENDS, dataOf, NEVER_STALE, openSite, type Site } from "../support/site.js";
import { type Asked, type Reply, usualAnswer } from "../support/stand-in.js";

const MURDER = "Wren murdered Gorm";
const CAST = ["Nell", "Wren"].map((name, at) => ({ id: at + 1, name, persona: "Drinks here." }));

interface Inn extends Ticking {
  state: { tick: number; heard: [tick: number, text: string][] };
}

/** Nell hears what `news` gives for a tick, and the world keeps all that she has heard. Only she is asked. */
function innWith(news: (tick: number) => string | undefined): Game<Inn> {
  return {
    game: "inn",
    verbs: ["wait", "nod"].map((name) => ({ name, args: {}, span: 6, does: `${name}s` })),
    world: (saved) => {
      const state = (saved as Inn["state"] | undefined) ?? { tick: 0, heard: [] };
      return {
        state,
        cast: () => CAST,
        view: () => ({ sees: [{ id: 2 }] }),
        reach: () => undefined,
        freshness: () => undefined,
        busy: (id) => (id === 2 ? "played" : undefined),
        snapshot: () => state,
        tick: () => {
          const text = news(++state.tick);
          if (text === undefined) return {};
          state.heard.push([state.tick, text]);
          return { memories: [{ character: 1, kind: "heard", saidBy: 2, text, weight: 10, about: [2] }] };
        },
      };
    },
  };
}

describe.each(BACK_ENDS)("save slots on %s", (backEnd) => {
  const closer = openCloser();
  const untold: string[] = [];
  const game = innWith(() => untold.shift());
  let site: Site;
  let planner: OpenPlanner<Inn>;
  let sql: Sql;
  let announced: number[] = [];

  const tick = (): unknown => planner.boundary(planner.world.tick(planner.orders));
  const heard = (): string[] => planner.world.state.heard.map(([, text]) => text);
  const column = async (query: string): Promise<unknown[]> =>
    (await sql<object>(query)).flatMap((row) => Object.values(row));

  async function until(done: () => unknown): Promise<void> {
    for (; !(await done()); await nap(4)) if (!planner.full) tick();
  }

  function hear(text: string): void {
    untold.push(text);
    tick();
  }

  /** The prompt of a plan that is asked for from now on, once it has been adopted. */
  async function nextPrompt(): Promise<string> {
    await planner.save();
    const [last] = await column("SELECT coalesce(max(id), 0) FROM request");
    const adopted = `SELECT prompt FROM adoption JOIN call USING (request) WHERE request > ${last} AND prompt IS NOT NULL`;
    await until(async () => (await column(adopted)).length > 0);
    return String((await column(adopted))[0]);
  }

  /** Replays a recording with the news that the world being played has had. */
  function toReplay(recording: Recording): Inn {
    const news = new Map(planner.world.state.heard);
    return worldToReplay(
      recording,
      innWith((at) => news.get(at)),
    );
  }

  beforeAll(async () => {
    site = await openSite(backEnd, { closer });
    site.configure("thought.json", { ...NEVER_STALE, reflection: { on: false } });
    const { config, env, log } = site;
    planner = closer.adopt(await openPlanner(game, { data: dataOf(site), config, env, log }));
    planner.events.on("row", ({ id }) => announced.push(id));
    sql = planner.internals.store.sql;
  });
  afterAll(closer.close);

  it("forgets a murder that came after the save, and keeps every row of it in the ledger", async () => {
    const page = await openPage(planner, { port: 0 });
    const ask = async <Reply>(path: string, body?: object): Promise<Reply> => {
      const posted = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      return (await fetch(`${page.address}/api/${path}`, body && posted)).json() as Reply;
    };
    hear("Gorm sang");
    await nextPrompt();
    const { orders } = planner;
    const slot = await planner.save("before");
    const { state_sha256 } = await planner.report();
    hear(MURDER);
    expect(await nextPrompt()).toContain(MURDER);
    const rows = await column("SELECT id FROM proposal ORDER BY id");
    const [grim] = await column(
      `SELECT proposal FROM answer JOIN call c ON c.id = call WHERE prompt LIKE '%${MURDER}%'`,
    );
    await planner.save("after");

    await planner.load("before");
    const history = { id: 2, parent: 1, slot: "before", from_tick: slot.tick };
    const report = await planner.report();
    expect(report).toMatchObject({ history, tick: slot.tick, state_sha256, accepted: 0 });
    expect(headline(report)).toContain(`This is history 2, from the slot "before" at tick ${slot.tick} of history 1.`);
    expect([planner.orders, await ask("now")]).toMatchObject([orders, { history, tick: slot.tick }]);

    const prompt = await nextPrompt();
    await until(() => planner.tick > slot.tick + 30);
    const { memories } = await ask<Recalled>("villagers/1/recall", { question: MURDER });
    const nell = await ask<Villager>("villagers/1");
    expect([prompt.includes("Gorm sang"), prompt.includes(MURDER)]).toEqual([true, false]);
    expect([memories, nell.talk]).toMatchObject([[{ text: "Gorm sang" }], [{ text: "Gorm sang" }]]);
    expect(nell.rows.map(({ id }) => id)).not.toContain(grim);
    expect((await ask<Story>(`ledger/${grim}`)).asked).toMatchObject({ history: 1, abandoned: true });
    expect((await ask<Story>(`ledger/${rows[0]}`)).asked).toMatchObject({ history: 1, abandoned: false });
    expect(await column("SELECT id FROM proposal ORDER BY id")).toEqual(expect.arrayContaining(rows));
    await page.close();

    await planner.load("after");
    expect(await nextPrompt()).toContain(MURDER);
  });

  it("keeps an answer that was in flight, and neither adopts it nor lets it overtake a plan", async () => {
    let answer: ((reply: Reply) => void) | undefined;
    let asked: Asked | undefined;
    site.model.script((request) => {
      asked = request;
      return new Promise((resolve) => (answer = resolve));
    });
    await until(() => answer);
    await planner.save("waiting");
    await planner.load("before");
    const [late] = await column("SELECT max(id) FROM request WHERE kind = 'plan'");
    announced = [];
    site.model.script(usualAnswer);
    answer?.(usualAnswer(asked as Asked));

    expect(await nextPrompt()).not.toContain(MURDER);
    const [row] = await column(`SELECT proposal FROM answer WHERE request = ${late}`);
    expect(row).toBeTypeOf("number");
    expect(announced).not.toContain(row);
    expect(await column(`SELECT tick FROM adoption WHERE request = ${late}`)).toEqual([]);
    expect(await column("SELECT id FROM proposal WHERE verdict = 'refused'")).toEqual([]);
    // Nell was waiting for that answer when this slot was saved.
    await planner.load("waiting");
    expect(await nextPrompt()).toContain(MURDER);
  });

  it("tells a player who was waiting, now or in the slot, that no reply will come", async () => {
    const given: unknown[] = [];
    planner.events.on("unanswered", (_speaker, _hearer, words, why) => given.push([words, why]));
    planner.boundary({ said: [{ speaker: 2, hearer: 1, words: "Any ale?" }] });
    await planner.save("thirsty");
    await planner.load("thirsty");
    await planner.load("thirsty");
    await nextPrompt();
    expect(given).toEqual(Array(2).fill(["Any ale?", "a saved game was loaded"]));
    expect(await column("SELECT r.id FROM adoption JOIN request r ON r.id = request WHERE kind = 'line'")).toEqual([]);
    await planner.deleteSave("thirsty");
  });

  it("does not send a failed request of a history that was left", async () => {
    site.model.script(() => ({ fault: "bad-request" }));
    await until(async () => (await failedRequests(sql)).length > 0);
    const [{ request } = { request: 0 }] = await failedRequests(sql);
    await planner.load("before");
    site.model.script(usualAnswer);
    expect(await failedRequests(sql)).toEqual([]);
    await sendAgain(sql, planner.internals.queue, request);
    await nextPrompt();
    expect(await column(`SELECT proposal FROM answer WHERE request = ${request}`)).toEqual([]);
  });

  it("exports the history being played, which replays, and restores with the memories that its calls name", async () => {
    hear("Gorm went home");
    await nextPrompt();
    await planner.save();
    const file = join(site.folder, "inn.jsonl");
    await writeRecording(await recordingOf(planner.internals.store, { withCalls: true }), file);
    const recording = await readRecording(file);
    for await (const exchange of recording.exchanges()) expect(JSON.stringify(exchange)).not.toContain(MURDER);

    const copy = await (await openSite(backEnd)).open("run");
    await restore(recording, toReplay(recording), copy);
    const restored = await memoriesAfter(copy.sql, 1, 1, 0, 10);
    expect(restored.map(({ text }) => text)).toEqual(["Gorm sang", "Gorm went home"]);
    expect(restored).toEqual(await memoriesAfter(sql, planner.status().history.id, 1, 0, 10));
  });

  it("starts a new game with nothing remembered, and keeps the slots", async () => {
    await planner.newGame();
    expect([planner.tick, planner.orders, heard()]).toEqual([0, [], []]);
    expect(await nextPrompt()).not.toContain("Gorm");
    expect((await planner.saves()).map(({ name }) => name)).toEqual(["waiting", "after", "before"]);
  });

  it("does things in the order asked, and holds the world only while it loads", async () => {
    const autosaves = [planner.save("here"), planner.save("here")];
    expect(planner.full).toBe(false);
    await Promise.all(autosaves);
    const [saved, loaded, copied] = [planner.save("here"), planner.load("before"), planner.save("copy")];
    expect(planner.full).toBe(true);
    await loaded;
    expect([(await saved).history + 1, planner.tick]).toEqual([(await copied).history, (await copied).tick]);

    let reloaded = false;
    const dieOnce = (): object => {
      if (!reloaded) void planner.load("copy");
      reloaded = true;
      return planner.world.tick(planner.orders);
    };
    await planner.clock.run(dieOnce, { ticks: 3 });
    expect(planner.tick).toBe((await copied).tick + 2);
  });

  it("refuses a bad name, a missing slot, one slot too many and a state that the game rejects, and plays on", async () => {
    const before = [await planner.saves(), planner.status().history, planner.world];
    for (const name of ["", "..", "a\nb", "x".repeat(101), 7 as never])
      await expect(planner.save(name)).rejects.toThrow(/^the slot: name: expected/);
    await expect(planner.load("befor")).rejects.toThrow('there is no slot "befor". Did you mean "before"?');
    await expect(planner.deleteSave("nowhere")).rejects.toThrow(Misuse);

    const { world } = game;
    game.world = () => {
      throw new Error("an old save");
    };
    await expect(planner.load("before")).rejects.toThrow("an old save");
    game.world = world;

    await sql(`INSERT INTO slot SELECT 'filler ' || n, now(), 1, 0, '', '', '{}', '[]', 0
                 FROM generate_series(1, ${MOST_SLOTS} - (SELECT count(*) FROM slot)) n`);
    await expect(planner.save("one more")).rejects.toThrow("this world has 1000 slots, which is the limit");
    await planner.save("filler 1");
    await sql("DELETE FROM slot WHERE name LIKE 'filler %'");
    expect([await planner.saves(), planner.status().history, planner.world]).toEqual(before);
    tick();
  });

  it("remembers and replays just its own past, after any mix of saves, loads and new games", async () => {
    const name = fc.constantFrom("a", "../b", "ç'; --");
    const act = fc.oneof(
      { weight: 3, arbitrary: fc.record({ does: fc.constant("hear" as const), ticks: fc.nat(60) }) },
      { weight: 5, arbitrary: fc.record({ does: fc.constantFrom("save" as const, "load" as const), name }) },
      { weight: 1, arbitrary: fc.record({ does: fc.constant("start again" as const) }) },
    );
    const slots = new Map<string, string[]>();
    let secrets = 0;

    const carryOut = async (next: typeof act extends fc.Arbitrary<infer Act> ? Act : never): Promise<void> => {
      if (next.does === "hear") {
        hear(`secret ${++secrets}.`);
        for (let ticks = 0; ticks < next.ticks && !planner.full; ticks++) tick();
        await nap(20);
      } else if (next.does === "start again") {
        await planner.newGame();
      } else if (next.does === "save") {
        slots.set(next.name, heard());
        await planner.save(next.name);
      } else if (slots.has(next.name)) {
        await planner.load(next.name);
        expect(heard()).toEqual(slots.get(next.name));
      }
    };

    const round = fc.asyncProperty(fc.array(act, { minLength: 6, maxLength: 10 }), async (acts) => {
      const rows = await column("SELECT id FROM proposal");
      for (const next of acts) await carryOut(next);
      const told = (await nextPrompt()).match(/secret \d+\./g) ?? [];
      expect(heard()).toEqual(expect.arrayContaining(told));
      expect(told.length > 0).toBe(heard().some((text) => text.startsWith("secret")));

      await planner.save();
      const remembered = await memoriesAfter(sql, planner.status().history.id, 1, 0, 1000);
      expect(remembered.map(({ text }) => text)).toEqual(heard());
      const recording = await recordingOf(planner.internals.store);
      expect(await replayToEnd(recording, toReplay(recording))).toMatchObject({ tick: planner.tick });
      expect(await column("SELECT id FROM proposal")).toEqual(expect.arrayContaining(rows));
    });
    await fc.assert(round, { numRuns: 4, endOnFailure: true });
  });
});
