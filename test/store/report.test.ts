import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { writeReport } from "../../src/cli/html/report.js";
import { conductLines } from "../../src/cli/report-text.js";
import type { World } from "../../src/game/world.js";
import type { Report } from "../../src/index.js";
import { reportOn } from "../../src/store/queries/report.js";
import { societyOf } from "../../src/store/queries/society.js";
import type { Sql } from "../../src/store/sql.js";
import type { Store } from "../../src/store/store.js";
import { saveCast } from "../../src/store/tables/cast.js";
import { appendDealings } from "../../src/store/tables/dealing.js";
import { newestRun } from "../../src/store/tables/run.js";
import { expectSelfContained } from "../support/html.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { yard } from "../support/yard.js";
import { MARKUP } from "../web/script.js";

/** The first run ends at tick 800, and the second at 1,000. */
const RUN_ENDS = [800, 1000];

type Plan = [run: number, villager: string, askedAt: number, adoptedAt: number | "refused", busyMs: number];

/** The yard's third character, Cy, is never asked. */
const PLANS: Plan[] = [
  [1, "Ada", 10, 13, 1000],
  [1, "Bo", 50, 55, 1000],
  [1, "Ada", 100, 107, 1000],
  [1, "Bo", 200, "refused", 5000],
  [1, "Ada", 520, 531, 1000],
  [1, "Bo", 600, 602, 1000],
  [1, "Ada", 700, 704, 1000],
  [2, "Ada", 850, 856, 500],
];

/** Each is of the plan that was asked at that tick. Nobody has the verb "tickle" any longer. */
const DEALINGS = (
  [
    [20, 10, 1, "take", 2],
    [60, 50, 2, "hand", 3],
    [110, 100, 1, "take", 2],
    [110, 50, 2, "tickle", 1],
    [860, 850, 1, "hand", 3],
  ] as const
).map(([tick, askedAt, doer, verb, other]) => ({ tick, request: 1000 + askedAt, step: 1, doer, verb, other }));

/** The world kept its pace. Each adopted plan drove 20 ticks, and only Ada's did anything. */
const ON_PLAN = `
  UPDATE stretch SET pace = 10;
  UPDATE stretch SET on_plan = 60, active = 40 WHERE run = 1;
  UPDATE stretch SET on_plan = 20, active = 20 WHERE run = 2;
  UPDATE tally SET lived = '[[1, 800, 80, 80], [2, 800, 40, 0], [3, 800, 0, 0]]' WHERE run = 1;
  UPDATE tally SET lived = '[[1, 200, 20, 20], [2, 200, 0, 0], [3, 200, 0, 0]]' WHERE run = 2`;

/** A live run cannot be made to adopt at a chosen tick, so the rows are written here. The triggers add them up. */
async function write(sql: Sql, [run, villager, askedAt, adoptedAt, busyMs]: Plan): Promise<void> {
  const request = 1000 + askedAt;
  await sql("INSERT INTO request (id, run, kind, tick, villager) VALUES ($1, $2, 'plan', $3, $4)", [
    request,
    run,
    askedAt,
    villager,
  ]);
  const verdict = adoptedAt === "refused" ? ["refused", "shape", MARKUP] : ["accepted", null, null];
  await sql(
    `WITH called AS (
       INSERT INTO call (request, worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms)
       VALUES ($1, 'w', now(), $2, 0, 0, 0, 0) RETURNING id),
     proposed AS (
       INSERT INTO proposal (villager, tick, kind, model, digest, settings, prompt_sha256, tokens_in, tokens_out,
                             grounding, answer, verdict, failed, reason)
       VALUES ($3, $4, 'plan', 'scripted', repeat('0', 64), '{}', repeat('0', 64), 1, 1, '{}', '', $5, $6, $7) RETURNING id)
     INSERT INTO answer (request, proposal, call) SELECT $1, proposed.id, called.id FROM proposed, called`,
    [request, busyMs, villager, askedAt, ...verdict],
  );
  if (adoptedAt !== "refused") await sql("INSERT INTO adoption (request, tick) VALUES ($1, $2)", [request, adoptedAt]);
}

describe.each(BACK_ENDS)("the report on %s, of plans that were asked and adopted at known ticks", (backEnd) => {
  const closer = openCloser();
  let report: Report;
  let store: Store;
  let folder: string;

  beforeAll(async () => {
    const site = await openSite(backEnd, { closer });
    for (const end of RUN_ENDS) {
      const { planner, tick } = await play(site, yard, { worker: false });
      while (planner.tick < end) tick();
      await planner.close();
    }
    [store, folder] = [await site.open("visit"), site.folder];
    for (const plan of PLANS) await write(store.sql, plan);
    await store.sql(ON_PLAN);
    await appendDealings(store.sql, DEALINGS);
    report = await reportOn(store);
  });
  afterAll(closer.close);

  it("gives the age of adopted plans, and leaves a refused one out", () => {
    // 2, 3, 4, 5, 6, 7 and 11.
    expect(report).toMatchObject({ accepted: 7, refused: 1, acceptance: 7 / 8, age_median: 5, age_worst: 11 });
  });

  it("gives the gaps between one character's plans, and counts none across a restart", () => {
    // Ada's are 94, 424 and 173, and Bo's is 547.
    expect(report).toMatchObject({ gap_median: (173 + 424) / 2, gap_worst: 547 });
  });

  it("cuts periods at every 500th tick and at a restart, each with its own shares", () => {
    expect(report).toMatchObject({ tick: 1000, on_plan_share: 140 / 3000, active_share: 100 / 3000 });
    expect(report.periods).toMatchObject([
      { run: 1, from: 0, to: 500, on_plan_share: 60 / 1500, active_share: 40 / 1500 },
      { run: 1, from: 500, to: 800, on_plan_share: 60 / 900, active_share: 40 / 900 },
      { run: 2, from: 800, to: 1000, on_plan_share: 20 / 600, active_share: 20 / 600 },
    ]);
  });

  it("gives each period the round of its own calls", () => {
    // Three characters at 10 ticks a second, and a mean call of 2, 1 and 0.5 seconds.
    expect(report.periods.map(({ round_ticks }) => round_ticks)).toEqual([60, 30, 15]);
  });

  it("gives no figure of conduct where the runs counted nothing", () => {
    const nothing = { commonest_plan: null, arrival_share: null, due_refused_share: null, verbs_used: 0 };
    expect(report).toMatchObject(nothing);
    expect(conductLines(report)).toEqual([]);
  });

  it("gives each character its own shares, verdicts and gaps", () => {
    const figures = report.by_villager.map((one) => [
      one.villager,
      [one.on_plan_share, one.active_share],
      [one.accepted, one.refused],
      [one.gap_median, one.gap_worst],
    ]);
    expect(figures).toEqual([
      ["Ada", [0.1, 0.1], [5, 0], [173, 424]],
      ["Bo", [0.04, 0], [2, 1], [547, 547]],
      ["Cy", [0, 0], [0, 0], [null, null]],
    ]);
  });

  it("is written as HTML, with the figures of its own runs, and a model's words as text", async () => {
    const file = join(folder, "report.html");
    await writeReport(file, await reportOn(store, 1), store);
    const written = readFileSync(file, "utf8");
    expectSelfContained(written);
    expect(written).toContain("&lt;b&gt;bold&lt;");
    expect(written).toContain(`<dt>digest</dt><dd>${"0".repeat(64)}</dd>`);
    expect(written.match(/(?<=<title>)(\d+ in ticks|\w+ to \w+:)[^<]*/g)).toEqual([
      "60 in ticks 0 to 500",
      "30 in ticks 500 to 800",
      "Ada to Bo: 2 × steals from …",
      "Bo to Ada: 1 × tickle",
      "Bo to Cy: 1 × gives … food",
    ]);
  });

  const society = async (filter: object, most?: number) =>
    societyOf(store.sql, await newestRun(store.sql), { from: 0, to: 1000, ...filter }, most);

  it.each<[object, number, number[]]>([
    [{ from: 60, to: 110 }, 3, [110, 110, 60]],
    [{ what: "hand" }, 2, [860, 60]],
    [{ villager: 3 }, 5, [860, 60]],
    [{ villager: 2, other: 1 }, 5, [110, 110, 20]],
    [{ from: 900 }, 0, []],
  ])("counts and lists the dealings of %j", async (filter, count, ticks) => {
    expect(await society(filter)).toMatchObject({ count, latest: ticks.map((tick) => ({ tick })) });
  });

  it("shortens a span that holds too many dealings, and never counts part of a tick", async () => {
    expect(await society({}, 5)).toMatchObject({ from: 0, count: 5 });
    expect(await society({}, 3)).toMatchObject({ from: 61, count: 3 });
    expect(await society({}, 2)).toMatchObject({ from: 111, count: 1, pairs: [{ by: 1, to: 3, what: "hand" }] });
  });

  it("keeps the grid to the 30 with the most dealings, and tells namesakes apart", async () => {
    const guards = Array.from({ length: 40 }, (_, at) => ({ id: at + 4, name: "Guard", persona: "" }));
    await saveCast(store.sql, guards, 900);
    const watch = { request: 1850, step: 1, doer: 1, verb: "watch" };
    await appendDealings(
      store.sql,
      guards.map(({ id }) => ({ ...watch, tick: 900, other: id })),
    );
    await appendDealings(store.sql, [{ ...watch, tick: 901, other: 43 }]);
    const { count, people, left_out, pairs } = await society({ from: 900 });
    expect([count, people.length, left_out, pairs.length]).toEqual([41, 30, 11, 29]);
    expect(people.at(-1)).toEqual({ id: 43, name: "Guard #43" });
  });
});

describe.each(BACK_ENDS)("the report on %s, of two runs of known plans", (backEnd) => {
  const go = (cell: number): object => ({ verb: "go", where: { x: cell, y: cell }, reason: "why not" });
  const [home, square] = [go(1), go(9)];
  const watch = { verb: "watch", who: 2, reason: "why not" };

  /** Only Ada is asked. She never leaves home, and Bo is too far off to be watched. */
  const stuck = (): World => ({
    ...yard.world(undefined, null),
    view: () => ({ at: { x: 1, y: 1 }, sees: [{ id: 2 }], places: { home: { x: 1, y: 1 }, square: { x: 9, y: 9 } } }),
    reach: (_, { verb }) => (verb === "watch" ? "too far" : undefined),
    busy: (id) => (id === 1 ? undefined : "asleep"),
  });

  it("gives the commonest plan, the walks that arrived, the steps refused and the verbs used", async () => {
    const site = await openSite(backEnd);
    const runs = [
      [
        [square, square],
        [home, watch],
        [home, watch],
      ],
      [[square], [square]],
    ];
    for (const plans of runs) {
      const left = [...plans];
      let resting = false;
      // Each plan is left to run out before the next is asked for, so that none is cut short.
      const world = { ...stuck(), busy: (id: number) => (resting ? "resting" : stuck().busy?.(id)) };
      site.model.script(() => {
        resting = true;
        return JSON.stringify({ steps: left.shift() });
      });
      const { planner, until } = await play(site, { ...yard, world: () => world }, { profile: "detailed" });
      for (const _ of plans) {
        resting = false;
        await until(() => planner.orders.length > 0);
        await until(() => planner.orders.length === 0);
      }
      await planner.close();
    }

    const store = await site.open("visit");
    expect(conductLines(await reportOn(store))).toEqual([
      'Commonest plan: "go square", 60.0% of all.',
      "Finished walks that arrived: 40.0% of 5.",
      "Steps refused when due: 25.0%.",
      "Verbs used: 1 of 6.",
    ]);
    expect(await reportOn(store, 1)).toMatchObject({
      commonest_plan: { sequence: "go home, watch", plans: 2, share: 2 / 3 },
      walks_finished: 3,
      arrival_share: 2 / 3,
      due_refused_share: 2 / 6,
      verbs_used: 1,
    });
  });
});
