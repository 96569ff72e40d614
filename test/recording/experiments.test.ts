import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closingAfter, openCloser } from "../../src/base/closer.js";
import { SHIPPED_DAY } from "../../src/base/package.js";
import { nap } from "../../src/base/wait.js";
import { comparisonLines } from "../../src/cli/compare-text.js";
import { writeComparison } from "../../src/cli/html/compare.js";
import { villageGame, villageToReplay } from "../../src/cli/village.js";
import { type OpenPlanner, openPlanner, type Report } from "../../src/index.js";
import { LINE } from "../../src/measure/society.js";
import { compareWorlds } from "../../src/recording/compare.js";
import { readRecording } from "../../src/recording/file.js";
import { cutAtSave, cutByReplay } from "../../src/recording/fork.js";
import { recordingOf } from "../../src/recording/recording.js";
import { findSlot } from "../../src/run/slots.js";
import { awaitedRequests } from "../../src/schedule/scheduler.js";
import type { Village } from "../../src/sim/village.js";
import { type Cut, copyPast, filtersFor, NOT_COPIED } from "../../src/store/copy-past.js";
import { lastRequestBy } from "../../src/store/queries/history.js";
import { reportOn } from "../../src/store/queries/report.js";
import type { Store } from "../../src/store/store.js";
import { actsUpTo } from "../../src/store/tables/act.js";
import { playingHistory } from "../../src/store/tables/history.js";
import type { Checkpoint } from "../../src/store/tables/world.js";
import { findWorld, readWorld } from "../../src/store/tables/world.js";
import { finish } from "../support/command.js";
import { seeded } from "../support/dice.js";
import { expectSelfContained } from "../support/html.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, dataOf, openSite, type Site } from "../support/site.js";
import { replayed } from "../support/sound.js";
import { type Asked, digestOf, type Reply } from "../support/stand-in.js";
import { CAST, yard } from "../support/yard.js";

const [FORKED, END] = [70, 120];
const RUMOUR = "Ander robbed Halla";

/** Any change to a prompt changes its answer. It talks whenever it can, two times in three. */
function fickle({ prompt, choices }: Asked): Reply {
  const lot = Number.parseInt(digestOf(prompt).slice(0, 8), 16);
  if (!choices) return JSON.stringify({ says: `I count ${lot % 1000} berries.` });
  const talks = lot % 3 > 0 && choices.find((sentence) => sentence.includes(" talks to "));
  return { choose: talks || (choices[lot % choices.length] as string) };
}

describe.each(BACK_ENDS)("experiments in lockstep on %s", (backEnd) => {
  const closer = openCloser();
  let parent: Site;
  let source: Store;
  let reference: Report;

  async function newSite(on: string): Promise<Site> {
    const site = await openSite(on, { closer, model: { answer: fickle } });
    site.configure("thought.json", { reflection: { threshold: 12 } });
    site.configure("profiles.json", { default: { recall_lag: 20 } });
    return site;
  }

  function inLockstep<Result>(site: Site, work: (planner: OpenPlanner<Village>) => Promise<Result>): Promise<Result> {
    const { config, env, log } = site;
    const options = { data: dataOf(site), config, env, log, lockstep: true };
    const game = villageGame(config, { villagers: 8, seed: 5 });
    return closingAfter(async (own) => work(own.adopt(await openPlanner(game, options))));
  }

  async function runTo(planner: OpenPlanner<Village>, tick: number): Promise<Report> {
    await planner.clock.run(planner.world.tick, { ticks: tick - planner.tick });
    return planner.report();
  }

  async function fill(target: Store, cut: Cut, onProgress?: (share: number) => void): Promise<void> {
    const { founding } = await readWorld(source);
    await target.transaction((sql) => copyPast(source.sql, sql, { founding, cut }, onProgress));
  }

  beforeAll(async () => {
    parent = await newSite(backEnd);
    reference = await inLockstep(parent, async (planner) => {
      await runTo(planner, FORKED);
      await planner.save("noon");
      return runTo(planner, END);
    });
    source = await parent.open("visit");
  });
  afterAll(closer.close);

  it("ends on one hash, talk included, through slow answers, failed calls and a stop", async () => {
    expect(reference.talk.map(({ accepted }) => accepted > 0)).toEqual([true, true]);
    expect(reference).toMatchObject({ keeps_up: null, meaning: expect.stringContaining("lockstep") });
    const site = await newSite(backEnd);
    const dice = seeded("load");
    let faults = 0;
    site.model.script(async (asked) => {
      const reply: Reply = faults-- > 0 ? { fault: "busy" } : fickle(asked);
      await nap(dice() * 40);
      return reply;
    });
    await inLockstep(site, async (planner) => {
      await runTo(planner, 3);
      planner.pace = null;
      await runTo(planner, 5);
      expect(() => [1, 2].map(() => planner.boundary())).toThrow("waits for an answer");
    });
    // Enough in a row to use up a request's attempts.
    faults = 3;
    expect(await inLockstep(site, (planner) => runTo(planner, END))).toMatchObject({
      state_sha256: reference.state_sha256,
      failed_calls: 3,
    });
    expect(site.logged.join("\n")).toContain("is sent again");
  });

  it("forks at a past tick with nothing after it, and the fork stays equal until it is told something", async () => {
    const recording = await recordingOf(source, { withCalls: true });
    const lastRequest = await lastRequestBy(source.sql, FORKED);
    const cut = await cutByReplay(recording, villageToReplay(recording), { tick: FORKED, lastRequest });
    // The slot holds the scheduler as it really was.
    expect(cut).toEqual(cutAtSave(await findSlot(source.sql, "noon")));

    const site = await newSite("embedded");
    await site.visit(async (store) => {
      const giveUp = (share: number): void => expect(share).toBeLessThan(0.8);
      await expect(fill(store, cut, giveUp)).rejects.toThrow("to be less than");
      expect([await findWorld(store.sql), await store.sql("SELECT FROM memory")]).toEqual([undefined, []]);

      await fill(store, cut);
      for (const table of ["memory", "request", "proposal", "adoption", "dealing", "checkpoint"]) {
        const rows = `SELECT t::text FROM ${table} t WHERE tick <= ${FORKED} ORDER BY 1`;
        expect(await store.sql(rows.replace(/WHERE .* ORDER/, "ORDER")), table).toEqual(await source.sql(rows));
      }
      expect(await reportOn(store)).toMatchObject({ tick: FORKED, villagers: 8, periods: [{ to: FORKED }] });
      const tables = await store.sql<{ name: string }>(
        "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
      );
      const known = [...Object.keys(filtersFor([], cut, 0)), ...NOT_COPIED];
      expect(tables.map(({ name }) => name).sort()).toEqual(known.sort());
    });

    await inLockstep(site, async (planner) => {
      const { store } = planner.internals;
      await runTo(planner, 90);
      await planner.save("quiet");
      expect((await runTo(planner, END)).state_sha256).toBe(reference.state_sha256);
      const same = await compareWorlds([recording, await recordingOf(store)]);
      expect(same).toMatchObject({ to_tick: END, parted_at: null, answers: null, dealings: [] });
      const cast = recording.header.cast.map((one) => ({ ...one, name: `Old ${one.name}` }));
      const renamed = { ...recording, header: { ...recording.header, cast } };
      expect((await compareWorlds([recording, renamed])).parted_at).toBeNull();

      await planner.load("quiet");
      await planner.tell({ character: 1, text: RUMOUR });
      await runTo(planner, END + 10);
      const told = await recordingOf(store);
      expect(await replayed(told)).toBe(END + 10);
      const parted = await compareWorlds([recording, told]);
      expect(parted).toMatchObject({ to_tick: END, parted_at: 91, acts: [null, { tick: 91 }] });
      expect(comparisonLines(parted, ["old", "new"]).join("\n")).toContain(`Halla now remembers "${RUMOUR}"`);
      const file = join(site.folder, "parted.html");
      writeComparison(file, parted, ["<b>old", "new"]);
      expectSelfContained(readFileSync(file, "utf8"));
      expect(readFileSync(file, "utf8")).toContain(`Halla now remembers &quot;${RUMOUR}&quot;`);
      const lines = `SELECT FROM adoption a JOIN request r ON r.id = request WHERE kind = 'line' AND a.tick > 90`;
      expect(parted.dealings.reduce((sum, { what, counts }) => sum + (what === LINE ? counts[0] : 0), 0)).toBe(
        (await source.sql(lines)).length,
      );

      await planner.finish();
      const world = await readWorld(store);
      const cut = cutAtSave({ ...world, acts: [] });
      await (await newSite("embedded")).visit(async (second) => {
        await second.transaction((sql) => copyPast(store.sql, sql, { founding: world.founding, cut }));
        const firstRun = "SELECT * FROM verdict_count WHERE run = 1 ORDER BY villager, kind, failed";
        expect(await second.sql(firstRun)).not.toEqual([]);
        expect(await second.sql(firstRun)).toEqual(await store.sql(firstRun));
      });
    });
  });

  it("asks stored plans again under other settings, and writes nothing", async () => {
    const rows = await source.sql("SELECT id FROM proposal");
    const again = async (flags: string): Promise<object> =>
      JSON.parse((await finish(parent, `compare --last 4 --json ${flags}`.trim())).stdout);
    expect(await again("")).toMatchObject({ same: 4, stored: { accepted: 4 }, again: { accepted: 4 } });
    // This model answers a request for a written plan with a line.
    expect(await again("--profile reference --villager Halla --html again.html")).toMatchObject({
      same: 0,
      again: { accepted: 0 },
    });
    const written = readFileSync(join(parent.folder, "again.html"), "utf8");
    expectSelfContained(written);
    expect(written).toMatch(/>0 of \d plans are the same.*>Halla<.*>refused/s);
    expect(await source.sql("SELECT id FROM proposal")).toEqual(rows);
  });
});

describe("a fork", () => {
  it("asks afresh whoever was waiting, at a tick that was not run in lockstep", async () => {
    const day = await readRecording(SHIPPED_DAY);
    const { tick, state_sha256 } = day.header.checkpoints[1] as Checkpoint;
    const cut = await cutByReplay(day, villageToReplay(day), { tick, lastRequest: 50 });
    expect(cut).toMatchObject({ tick, state_sha256, scheduler: { requests: 50 } });
    expect(awaitedRequests(cut.scheduler)).toEqual([]);
  });

  it("is made from a slot of any game, while that runs, and is refused a past tick or a folder in use", async () => {
    const [site, copy] = [await openSite("embedded"), await openSite("embedded")];
    const cast = [...CAST];
    const game = { ...yard, world: () => ({ ...yard.world(undefined, null), cast: () => [...cast] }) };
    const { planner, tick } = await play(site, game, { worker: false });
    const see = (text: string): void => tick({ memories: [{ character: 1, kind: "saw", text, weight: 5 }] });
    see("a stranger at the gate");
    await planner.tell({ character: 2, text: "a bell rang" });
    await planner.save("dawn");
    cast.push({ id: 4, name: "Di", persona: "Came late." });
    see("Di came in");
    await planner.save();

    expect((await finish(site, "fork --at 9 --to new", 2)).said).toContain("has not happened");
    expect((await finish(site, "fork --at 1 --to new", 2)).said).toContain("Fork from a --slot");
    expect((await finish(site, "fork --to config", 2)).said).toContain("not an empty folder");
    expect((await finish(site, "fork --to data", 2)).said).toContain("there is a world in data already");
    await finish(site, `fork --slot dawn --to ${copy.data}`);

    const forked = (await play(copy, yard, { worker: false })).planner;
    const { sql } = forked.internals.store;
    expect([forked.tick, await sql("SELECT text FROM memory"), await sql("SELECT FROM villager")]).toEqual([
      1,
      [{ text: "a stranger at the gate" }],
      CAST.map(() => ({})),
    ]);

    await planner.load("dawn");
    for (const one of [planner, forked]) {
      one.boundary();
      await one.save();
      const { sql } = one.internals.store;
      const acts = await actsUpTo(sql, await playingHistory(sql), 2);
      expect(acts).toMatchObject([{ tick: 2, act: { memory: { text: "a bell rang" } } }]);
    }
  });
});
