import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { overtaken } from "../../src/law/checks.js";
import { CHECKS } from "../../src/law/verdict.js";
import { cosineWith, embeddingOf } from "../../src/mind/embedding.js";
import { startCounting } from "../../src/run/counting.js";
import { emptyScheduler } from "../../src/schedule/scheduler.js";
import { newestRows } from "../../src/store/queries/ledger.js";
import { nothingUnsaved, writeSave } from "../../src/store/save.js";
import type { Store } from "../../src/store/store.js";
import { appendCall } from "../../src/store/tables/call.js";
import { saveCast } from "../../src/store/tables/cast.js";
import { appendMemories, memoriesAfter } from "../../src/store/tables/memory.js";
import { endRequest, readResults } from "../../src/store/tables/pending.js";
import { appendAnswer, COLUMNS, type ProposalRow, type Unjudged } from "../../src/store/tables/proposal.js";
import { addRequests } from "../../src/store/tables/request.js";
import { addRun, type NewRun } from "../../src/store/tables/run.js";
import { readVectors, storeVectors } from "../../src/store/tables/vector.js";
import { claimWorld } from "../../src/store/tables/world.js";
import { seeded } from "../support/dice.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { digestOf } from "../support/stand-in.js";
import { CAST } from "../support/yard.js";

const ROW: Unjudged = {
  villager: "Ada",
  tick: 5,
  kind: "plan",
  model: "scripted",
  digest: digestOf("scripted"),
  settings: { limit: 256, context: 2048, temperature: 0, seed: 6, profile: "default", form: "terse" },
  prompt_sha256: digestOf("prompt"),
  tokens_in: 10,
  tokens_out: 2,
  grounding: [1, 2],
  answer: '"wait"',
};
const TIMES = { busy_ms: 1, load_ms: 0, embed_ms: 0, prompt_ms: 0, output_ms: 0, started_at: new Date(), worker: "w" };
const RUN = { from_tick: 0, release: "0", rules: 1, profile: "default", settings: {}, disk_bytes: 0 } as NewRun;

describe.each(BACK_ENDS)("the store on %s", (backEnd) => {
  const closer = openCloser();
  let store: Store;
  let run: number;
  let requests = 0;

  beforeAll(async () => {
    store = await (await openSite(backEnd, { closer })).open("run");
    await saveCast(store.sql, CAST);
    run = await addRun(store.sql, RUN);
    await claimWorld(store.sql, { founding: {}, queue: "Postgres" }, run, 0);
  });
  afterAll(closer.close);

  async function ask(self: number, tick: number): Promise<number> {
    const id = ++requests;
    await addRequests(store.sql, [
      { id, run, tick, asking: { topic: { kind: "plan" }, self, tick, view: { sees: [] } } },
    ]);
    return id;
  }

  function answer(request: number, row: Partial<Unjudged>): Promise<ProposalRow | undefined> {
    return store.transaction(async (sql) => {
      const call = await appendCall(sql, { ...TIMES, request, failure: null, answer: row.answer });
      const added = await appendAnswer(sql, { request, call }, { ...ROW, ...row }, (newestPlanAt) => ({
        content: { steps: [{ verb: "wait", args: {} }], reasons: [] },
        refusal: overtaken(row.tick ?? ROW.tick, newestPlanAt),
      }));
      await endRequest(sql, request, "done");
      return added;
    });
  }

  async function columnsOf(table: string): Promise<string[]> {
    const columns = await store.sql<{ name: string }>(
      "SELECT attname AS name FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 ORDER BY attnum",
      [table],
    );
    return columns.map(({ name }) => name);
  }

  it("gives a proposal its 15 columns and a memory its nine", async () => {
    const proposal =
      "id villager tick kind model digest settings prompt_sha256 tokens_in tokens_out grounding answer verdict failed reason";
    expect(await columnsOf("proposal")).toEqual(proposal.split(" "));
    expect(COLUMNS).toEqual(proposal.split(" "));
    expect((await columnsOf("memory")).join(" ")).toBe("id villager tick kind text weight about said_by drawn_from");
  });

  it.each([
    "memory",
    "proposal",
    "checkpoint",
    "request",
    "stored_call",
    "answer",
    "adoption",
    "step_refusal",
    "dealing",
  ])("refuses to update, delete or truncate %s", async (table) => {
    const column = (await columnsOf(table))[1];
    for (const rewrite of [
      `UPDATE ${table} SET ${column} = ${column}`,
      `DELETE FROM ${table}`,
      `TRUNCATE ${table} CASCADE`,
    ])
      await expect(store.sql(rewrite)).rejects.toThrow(`${table} is append-only`);
  });

  it.each<[string, Partial<Record<keyof ProposalRow, unknown>>]>([
    ["proposal_of_a_villager", { villager: "Nobody" }],
    ["proposal_on_a_real_tick", { tick: -1 }],
    ["proposal_is_of_a_kind", { kind: "" }],
    ["proposal_names_its_model", { model: "" }],
    ["proposal_is_pinned", { digest: "latest" }],
    ["proposal_prompt_is_a_sha256", { prompt_sha256: "abc" }],
    ["proposal_counts_its_tokens", { tokens_out: -1 }],
    ["proposal_is_accepted_or_refused", { verdict: "trimmed" }],
    ["only_a_refusal_names_a_check", { failed: "law" }],
    ["only_a_refusal_has_a_reason", { verdict: "refused", failed: "law" }],
    ["proposal_failed_one_of_six", { verdict: "refused", failed: "taste", reason: "dull" }],
  ])("refuses a row that breaks %s", async (constraint, flaw) => {
    const columns = COLUMNS.slice(1).join(", ");
    const insert = `INSERT INTO proposal (${columns}) SELECT ${columns} FROM json_populate_record(NULL::proposal, $1)`;
    await expect(store.sql(insert, [{ ...ROW, verdict: "accepted", ...flaw }])).rejects.toMatchObject({ constraint });
  });

  it("names the same six checks as the law", async () => {
    const [found] = await store.sql<{ text: string }>(
      "SELECT pg_get_constraintdef(oid) AS text FROM pg_constraint WHERE conname = 'proposal_failed_one_of_six'",
    );
    expect(found?.text.match(/(?<=')[a-z]+(?='::)/g)).toEqual(CHECKS);
  });

  it("keeps one row for a request that is answered eight times at once", async () => {
    const request = await ask(1, 5);
    const rows = await Promise.all(Array.from({ length: 8 }, () => answer(request, {})));
    expect(rows.filter(Boolean)).toEqual([
      { ...ROW, id: expect.any(Number), verdict: "accepted", failed: null, reason: null },
    ]);
    expect(await newestRows(store.sql, { villager: "Ada" }, { limit: 10 })).toHaveLength(1);
  });

  it("never lets an older plan displace a newer one, in whatever order they race", async () => {
    const ticks = [30, 70, 10, 80, 20, 60, 50, 40];
    await Promise.all(ticks.map(async (tick) => answer(await ask(2, tick), { villager: "Bo", tick })));
    const accepted = (await newestRows(store.sql, { villager: "Bo", verdict: "accepted" }, { limit: 10 })).reverse();
    expect(accepted.map(({ tick }) => tick)).toEqual(accepted.map(({ tick }) => tick).sort());
    expect(
      (await readResults(store.sql)).filter(({ adoptable, row }) => adoptable && row?.villager === "Bo"),
    ).toMatchObject([{ row: { tick: 80 } }]);
    expect(await answer(await ask(2, 79), { villager: "Bo", tick: 79 })).toMatchObject({
      failed: "freshness",
      reason: "overtaken by the plan asked at tick 80",
    });
  });

  it("does not let a failed delivery undo the result of an answer", async () => {
    const request = await ask(3, 1);
    await answer(request, { villager: "Cy" });
    await endRequest(store.sql, request, "failed");
    expect((await readResults(store.sql)).find(({ id }) => id === request)?.ending).toBe("done");
  });

  it("reads a vector just as it said that it had stored it, with its direction kept, at any width and scale", async () => {
    const dice = seeded("vectors");
    const wide = Float32Array.from({ length: 2000 }, () => (dice() - 0.5) * 2 ** (-20 * dice()));
    for (const values of [wide, Float32Array.of(1e-45, 3.4028235e38, 1 / 3, 0), Float32Array.of(3e-30, -4e-30)]) {
      const pin = { name: "half", digest: digestOf(`width ${values.length}`) };
      const text = { purpose: "question", text: 'a "quoted", {braced} \\ text' } as const;
      const [stored] = await storeVectors(store.sql, pin, [{ ...text, values }]);
      const [read] = await readVectors(store.sql, pin.digest, [text]);
      // Adding 0 turns -0 into 0.
      expect(read?.values.map((value) => value + 0)).toEqual(stored?.values.map((value) => value + 0));
      expect(cosineWith(embeddingOf(values))(embeddingOf(read?.values as Float32Array))).toBeCloseTo(1, 6);
    }
  });

  it("shows a vector for each memory in memory_vector, though a text is stored once for a digest", async () => {
    const memory = { character: 1, tick: 1, kind: "saw", weight: 1 } as const;
    const texts = ["rain", "rain", "sun"];
    await appendMemories(
      store.sql,
      texts.map((text, index) => ({ ...memory, id: index + 1, text })),
    );
    const keep = (name: string, text: string, ...values: number[]): Promise<unknown> =>
      storeVectors(store.sql, { name, digest: digestOf(name) }, [
        { purpose: "memory", text, values: Float32Array.from(values) },
      ]);
    await keep("old", "rain", 1, 0);
    await keep("old", "sun", 0, 1);
    await keep("new", "sun", 0, 0, 1);
    const nearest = await store.sql(
      "SELECT memory, 1 - (v <=> '[1,0]') AS cosine FROM memory_vector WHERE digest = $1 ORDER BY cosine DESC, memory",
      [digestOf("old")],
    );
    expect(nearest).toEqual([1, 1, 0].map((cosine, index) => ({ memory: index + 1, cosine })));
  });

  it("lands a save once however often it is sent, whole or not at all, and only for the run that has the world", async () => {
    const world = { run, saves: 1, tick: 9, state: "{}", state_sha256: digestOf("{}"), scheduler: emptyScheduler() };
    const memories = [{ id: 100, character: 3, tick: 9, kind: "did", text: "woke", weight: 1 } as const];
    const save = { ...nothingUnsaved(), world, memories, checkpoint: true, counted: startCounting(0).take() };
    const send = (changes: object): Promise<unknown> =>
      store.transaction((sql) => writeSave(sql, { ...save, ...changes }));

    await expect(send({ adoptions: [{ request: 999, tick: 9 }] })).rejects.toThrow("foreign key");
    expect(await memoriesAfter(store.sql, 1, 3, 0, 10)).toEqual([]);
    await send({});
    await send({});
    expect(await memoriesAfter(store.sql, 1, 3, 0, 10)).toHaveLength(1);

    await claimWorld(store.sql, { founding: {}, queue: "Postgres" }, await addRun(store.sql, RUN), 1);
    await expect(send({ world: { ...world, saves: 2 } })).rejects.toThrow("another run or a restore has changed it");
  });
});
