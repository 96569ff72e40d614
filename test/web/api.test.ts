import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { shipped } from "../../src/base/package.js";
import { nap } from "../../src/base/wait.js";
import * as shapes from "../../src/web/shapes.js";
import { type PageRun, startPageRun } from "../support/page-run.js";
import { openSite, type Site } from "../support/site.js";
import { LINE, MARKUP, nextPlan } from "./script.js";

const PATIENCE = { timeout: 30_000, interval: 100 };

const closer = openCloser();
let site: Site;
let run: PageRun;

const rowsOf = async (page: PageRun, query: string): Promise<shapes.Row[]> =>
  shapes.ledgerPage.parse(await page.api(`ledger?${query}`)).rows;

const firstRow = (query: string): Promise<shapes.Row> =>
  vi.waitFor(async () => shapes.row.parse((await rowsOf(run, query)).at(-1)), PATIENCE);

beforeAll(async () => {
  site = await openSite("embedded", { closer, model: { answer: nextPlan(`${MARKUP}\0`), delayMs: 30 } });
  run = await startPageRun(["run", "--data", site.data, "--port", "0", "--pace", "40"], site.env);
  closer.defer(run.stop);
});
afterAll(closer.close);

describe("a running world", () => {
  it("tells a refused row's story, with the prompt and the answer exactly as they were", async () => {
    const { id } = await firstRow("failed=shape&kind=plan");
    const { row, asked } = shapes.story.parse(await run.api(`ledger/${id}`));
    expect(asked?.answer).toBe(`${MARKUP}\0`);
    expect(site.model.generated.some(({ prompt }) => asked?.prompt.trimEnd().endsWith(prompt))).toBe(true);
    expect(asked?.grounding.map(({ name }) => name)).toContain(row.villager);
    expect(shapes.refusals.parse(await run.api("refusals")).reasons).toContainEqual(
      expect.objectContaining({ check: "shape" }),
    );
  });

  it("exports CSV in which an answer is no formula", async () => {
    const text = await (await fetch(`${run.address}/api/ledger/export?failed=shape`)).text();
    expect(text).toMatch(/^id,villager,tick/);
    expect(text).toContain("'=1+1");
  });

  it("shows what a villager has said, and ranks its memories against a question", async () => {
    const { id, talk } = await vi.waitFor(async () => {
      const [line] = await rowsOf(run, "kind=line&verdict=accepted");
      const speaker = shapes.now.parse(await run.api("now")).standings.find(({ name }) => name === line?.villager);
      const villager = shapes.villager.parse(await run.api(`villagers/${speaker?.id}`));
      expect(villager.talk.some(({ own }) => own)).toBe(true);
      return villager;
    }, PATIENCE);
    expect(talk.at(-1)?.text).toContain(LINE);
    const { memories } = shapes.recalled.parse(await run.api(`villagers/${id}/recall`, { question: LINE }));
    expect(memories[0]?.text).toContain(LINE);
  });

  it("says who did what to whom, and leads from each dealing to its row", async () => {
    const { latest, pairs } = shapes.society.parse(await run.api("society?what=say"));
    const { row, character } = shapes.story.parse(await run.api(`ledger/${latest[0]?.row}`));
    expect(latest[0]?.words).toMatch(`${row.villager} talks to `);
    expect(pairs).toContainEqual(expect.objectContaining({ by: character, what: "say" }));
    expect(await run.api("society?from=9&to=8")).toEqual({ error: expect.stringContaining("after its end") });
  });

  it("shows each reflection with the memories that it was drawn from", async () => {
    const { villager } = await firstRow("kind=reflection&verdict=accepted");
    const { id } = shapes.now.parse(await run.api("now")).standings.find(({ name }) => name === villager) ?? {};
    const drawn_from = expect.arrayContaining([expect.objectContaining({ text: expect.any(String) })]);
    await expect
      .poll(async () => shapes.villager.parse(await run.api(`villagers/${id}`)).thoughts[0], PATIENCE)
      .toMatchObject({ text: expect.stringMatching(/^thought/), drawn_from });
  });

  it("has a lane for each villager, and one for the worker", async () => {
    const { villagers, workers } = shapes.timeline.parse(await run.api("timeline"));
    expect(villagers).toHaveLength(24);
    expect(villagers.flatMap(({ spans }) => spans.map(({ state }) => state))).toContain("on plan");
    expect(workers[0]?.spans.map(({ part }) => part)).toContain("generate");
  });

  it("lists a failed request, and answers it when it is retried", async () => {
    site.model.script(nextPlan({ fault: "bad-request" }));
    const [failed] = await vi.waitFor(async () => shapes.failures.min(1).parse(await run.api("failures")), PATIENCE);
    expect(await run.api("failures/retry", {})).toEqual({ requests: [failed?.request] });
    await expect.poll(() => run.api("failures"), PATIENCE).toEqual([]);
  });

  it("says what is wrong with a wrong call", async () => {
    const wrong = {
      "ledger?limit=0": /limit/,
      "ledger?villager=%00": /NUL/,
      "ledger/99999999": /no row 99999999/,
      "ledger/1e30": /id/,
      "villagers/99": /no villager 99/,
    };
    for (const [path, why] of Object.entries(wrong))
      expect(await run.api(path)).toEqual({ error: expect.stringMatching(why) });
    expect(await run.api("villagers/1/recall", { question: " " })).toEqual({
      error: expect.stringMatching(/must not be blank/),
    });
    expect(await run.api("controls", { pace: -1 })).toEqual({ error: expect.stringMatching(/pace/) });
    expect(await run.api("controls", { tick: 1 })).toEqual({ error: expect.stringMatching(/only a recording/) });
    expect(await run.api("failures/1/retry", {})).toEqual({ error: "there is no failed request 1." });
  });

  it("serves metrics, a description of its routes, and bull-board with no link to another site", async () => {
    const read = async (path: string): Promise<string> => (await fetch(run.address + path)).text();
    expect(await read("/metrics")).toMatch(/^firstlight_plans_total{verdict="refused"} [1-9]/m);
    const paths = Object.keys(JSON.parse(await read("/openapi.json")).paths);
    expect(paths).toEqual(expect.arrayContaining(["/api/ledger/{id}", "/api/events", "/healthz"]));
    expect(paths.filter((path) => !/^\/(api\/|healthz|metrics)/.test(path))).toEqual([]);
    expect(await read("/board")).toMatch(/^(?![\s\S]*https:)[\s\S]*<title>Firstlight/);
  });

  it("gives each route an operationId of its own, and describes its replies and its errors", async () => {
    type Paths = Record<string, Record<string, { operationId?: string; responses: object }>>;
    const { paths } = (await (await fetch(`${run.address}/openapi.json`)).json()) as { paths: Paths };
    const operations = Object.values(paths).flatMap(Object.values);
    expect(new Set(operations.flatMap(({ operationId }) => operationId ?? [])).size).toBe(operations.length);
    for (const { responses } of operations) {
      expect(Object.keys(responses)).toEqual([expect.stringMatching(/^20\d$/), "4XX", "5XX"]);
      expect(responses["4XX"].content["application/json"].schema.required).toEqual(["error"]);
    }
  });

  it("asks the model nothing while paused, and steps one tick", async () => {
    const { tick } = shapes.now.parse(await run.api("controls", { paused: true }));
    await nap(1500);
    const calls = site.model.generated.length + site.model.embedded.length;
    await nap(500);
    expect(site.model.generated.length + site.model.embedded.length).toBe(calls);
    expect(await run.api("controls", { step: true })).toMatchObject({ tick: tick + 1, paused: true });
  });

  it("pages through the ledger without losing or repeating a row", async () => {
    await nap(500);
    const all = await rowsOf(run, "limit=10");
    const first = shapes.ledgerPage.parse(await run.api("ledger?limit=5"));
    expect([...first.rows, ...(await rowsOf(run, `limit=5&before=${first.next}`))]).toEqual(all);
  });

  it("pages back up to the newest row, under a filter too", async () => {
    for (const filter of ["", "&kind=plan", "&verdict=accepted"]) {
      const pageAt = async (range: string): Promise<shapes.LedgerPage> =>
        shapes.ledgerPage.parse(await run.api(`ledger?limit=3&${range}${filter}`));
      const first = await pageAt("");
      const second = await pageAt(`before=${first.next}`);
      const third = await pageAt(`before=${second.next}`);
      expect(first.previous).toBeNull();
      expect([await pageAt(`after=${third.previous}`), await pageAt(`after=${second.previous}`)]).toEqual([
        second,
        first,
      ]);
    }
  });

  it("counts refusals among the rows that pass a filter", async () => {
    for (const filter of ["villager=Halla", "kind=line", "failed=shape"]) {
      const rows = await rowsOf(run, `limit=500&${filter}`);
      const counted = shapes.refusals.parse(await run.api(`refusals?${filter}`));
      expect(counted.rows).toBe(rows.length);
      for (const { check, rows: count } of counted.checks)
        expect(count).toBe(rows.filter(({ failed }) => failed === check).length);
    }
  });

  it("gives under each filter just the rows that an export under it ends with", async () => {
    const filters = [
      "verdict=refused",
      "verdict=accepted&kind=line",
      "villager=Halla",
      "verdict=accepted&failed=shape",
    ];
    for (const filter of filters) {
      const text = await (await fetch(`${run.address}/api/ledger/export?format=jsonl&${filter}`)).text();
      const exported = text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
      expect(await rowsOf(run, `limit=7&${filter}`), filter).toEqual(exported.reverse().slice(0, 7));
    }
  });

  it("is found to hold its port before a second world is founded", async () => {
    const data = join(site.folder, "second");
    const second = startPageRun(["run", "--no-worker", "--data", data, "--port", new URL(run.address).port]);
    await expect(second).rejects.toThrow(/^exit 1: error: port \d+ is in use[^\n]*\n$/);
    expect(existsSync(data)).toBe(false);
  });
});

describe("its recording", () => {
  let replay: PageRun;
  beforeAll(async () => {
    const file = join(site.folder, "day.jsonl");
    await promisify(execFile)(process.execPath, [shipped("dist/cli/main.js"), "export", file, "--data", site.data], {
      env: {},
    });
    replay = await startPageRun(["replay", "--watch", file, "--port", "0"]);
  });
  afterAll(() => replay?.stop());

  it("gives each answer the verdict that it had", async () => {
    const refusals = async (page: PageRun): Promise<string[]> =>
      (await rowsOf(page, "failed=shape&kind=plan")).map((row) => `${row.villager} ${row.tick} ${row.reason}`);
    expect(await refusals(replay)).toEqual(await refusals(run));
  });

  it("ends on the share that the run had, and shows a tick the same however it was reached", async () => {
    const at = async (tick: number): Promise<shapes.Now> =>
      shapes.now.parse(await replay.api("controls", { tick, paused: true }));
    const early = await at(30);
    const { tick, on_plan_share } = shapes.now.parse(await run.api("now"));
    expect(await at(1_000_000)).toMatchObject({ tick, on_plan_share });
    expect(await at(30)).toEqual(early);
  });

  it("shows a villager's answer from the tick at which it was adopted, and no sooner", async () => {
    const row = (await rowsOf(replay, "kind=plan&verdict=accepted&limit=500")).at(-1);
    const adopted = shapes.story.parse(await replay.api(`ledger/${row?.id}`)).asked?.adopted ?? 0;
    const { id } = shapes.cast.parse(await replay.api("villagers")).find(({ name }) => name === row?.villager) ?? {};
    const shownAt = async (tick: number): Promise<boolean> => {
      await replay.api("controls", { tick, paused: true });
      return shapes.villager.parse(await replay.api(`villagers/${id}`)).rows.some((one) => one.id === row?.id);
    };
    expect([await shownAt(adopted - 1), await shownAt(adopted)]).toEqual([false, true]);
  });

  it("has the dealings that the run had, up to the tick that it shows", async () => {
    const tick = shapes.society.parse(await run.api("society")).latest.at(-1)?.tick;
    await replay.api("controls", { tick, paused: true });
    const society = shapes.society.parse(await replay.api("society"));
    expect(society.count).toBeGreaterThan(0);
    expect(society).toEqual(await run.api(`society?to=${tick}`));
  });

  it("cannot be talked to or told anything", async () => {
    const refusal = { error: "a recording cannot be changed." };
    expect(await replay.api("villagers/1/talk", { words: "Hello" })).toEqual(refusal);
    expect(await replay.api("villagers/1/tell", { text: "it rained" })).toEqual(refusal);
  });

  it("has nothing to retry with", async () => {
    expect(await replay.api("failures/retry", {})).toEqual({ error: expect.stringMatching(/recording has no queue/) });
  });
});
