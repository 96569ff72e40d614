import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { RELEASE } from "../../src/base/package.js";
import { readModels } from "../../src/config/config.js";
import { jobEnded, retry } from "../../src/jobs/client.js";
import { ATTEMPTS, type Broker, enqueue, type JobQueue, jobIdOf, openBroker, queueName } from "../../src/jobs/queue.js";
import type { ModelWorker, WorkerOptions } from "../../src/jobs/worker.js";
import { startWorker } from "../../src/jobs/worker.js";
import type { Request, Topic } from "../../src/law/request.js";
import type { ModelChoice } from "../../src/library/options.js";
import { openModels } from "../../src/models/source.js";
import type { Store } from "../../src/store/store.js";
import { type Call, failedRequests } from "../../src/store/tables/call.js";
import { saveCast } from "../../src/store/tables/cast.js";
import { appendMemories } from "../../src/store/tables/memory.js";
import { readResults } from "../../src/store/tables/pending.js";
import { type ProposalRow, rowOfRequest } from "../../src/store/tables/proposal.js";
import { addRequests } from "../../src/store/tables/request.js";
import { readWorld } from "../../src/store/tables/world.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, closerForTest, openSite, type Site } from "../support/site.js";
import {
  digestOf,
  type Fault,
  type StandIn,
  type StandInOptions,
  startStandIn,
  usualAnswer,
} from "../support/stand-in.js";
import { written } from "../support/villager-script.js";
import { yard } from "../support/yard.js";

const MODELS = ["planner", "embedder", "another-embedder"];
const WAIT = { verb: "wait" };
const patiently = async (): Promise<void> => {};

/** The world here is founded and stopped. Each test writes its own requests, and brings its own workers. */
describe.each(BACK_ENDS)("a worker on %s", (backEnd) => {
  const closer = openCloser();
  let site: Site;
  let store: Store;
  let broker: Broker;
  let queue: JobQueue;
  let ids = 0;
  let now = 0;

  beforeAll(async () => {
    site = await openSite(backEnd, { closer });
    await (await play(site, yard, { worker: false })).planner.close();
    store = await site.open("run");
    broker = closer.adopt(await openBroker(store, site.env.REDIS_URL, site.log));
    queue = broker.queue(queueName((await readWorld(store)).key));
  });
  beforeEach(() => {
    now += 1000;
  });
  afterAll(closer.close);

  async function hire(
    options: StandInOptions = {},
    choice: ModelChoice = {},
    role: WorkerOptions["role"] = "own",
  ): Promise<StandIn & { worker: ModelWorker }> {
    const own = closerForTest();
    const server = own.adopt(await startStandIn({ models: MODELS, ...options }));
    const env = { OLLAMA_HOST: server.url };
    const config = readModels(undefined);
    const source = own.adopt(openModels({ model: "planner", embedModel: "embedder", ...choice, config, env }));
    const worker = own.adopt(await startWorker({ store, broker, queue: queue.name, source, log: site.log, role }));
    return { ...server, worker };
  }

  async function write(topic: Topic | null, tick = now): Promise<Request> {
    const view = yard.world(undefined, null).view(1);
    const request = { id: ++ids, run: 1, tick, asking: topic && { topic, self: 1, tick, view } };
    await addRequests(store.sql, [request]);
    return request;
  }

  async function send(topic: Topic | null = { kind: "plan" }, tick = now): Promise<number> {
    const request = await write(topic, tick);
    await enqueue(queue, request);
    return request.id;
  }

  async function outcome(request: number): Promise<{ row?: ProposalRow; calls: Call[]; ending?: string }> {
    await jobEnded(queue, jobIdOf(request), patiently);
    return {
      row: await rowOfRequest(store.sql, request),
      calls: await store.sql("SELECT * FROM call WHERE request = $1 ORDER BY id", [request]),
      ending: (await readResults(store.sql)).find(({ id }) => id === request)?.ending,
    };
  }

  async function remember(tick: number, ...texts: string[]): Promise<number> {
    await appendMemories(
      store.sql,
      texts.map((text) => ({ id: ++ids, character: 1, tick, kind: "saw", text, weight: 9 })),
    );
    return ids;
  }

  it("writes one call and one row for a plan, with the prompt that was sent", async () => {
    const { generated } = await hire();
    const { row, calls, ending } = await outcome(await send());
    expect(row).toMatchObject({ villager: "Ada", tick: now, verdict: "accepted", digest: digestOf("planner") });
    expect(row?.settings.seed).toBe(now + 1);
    expect(row?.prompt_sha256).toBe(digestOf(calls[0]?.prompt ?? ""));
    expect(calls).toMatchObject([
      { prompt: expect.stringContaining(generated[0]?.prompt ?? "?"), answer: row?.answer },
    ]);
    expect(ending).toBe("done");
  });

  it.each([true, false])("keeps what was chosen, and its runners-up if logprobs is %s", async (logprobs) => {
    await hire({ logprobs, answer: () => ({ choose: "gives Cy" }) });
    const { row, calls } = await outcome(await send());
    const chosen = "gives Cy food";
    expect(row).toMatchObject({
      verdict: "accepted",
      answer: written({ verb: "hand", who: 3, grams: 5, reason: chosen }),
    });
    expect(calls).toMatchObject([{ decisions: [{ chosen, offered: 11 }] }]);
    expect(calls[0]?.decisions?.[0]?.leading[0]).toEqual(
      logprobs ? { sentence: chosen, probability: 1, exact: true } : undefined,
    );
  });

  it("stores the steps that it parsed, of a refused plan too, where SQL can query them", async () => {
    const server = await hire();
    const stepsOf = async (answer: string): Promise<unknown[]> => {
      server.script(() => answer);
      const { row } = await outcome(await send());
      return [row?.failed, await store.sql("SELECT step, verb, args FROM plan_step WHERE proposal = $1", [row?.id])];
    };
    const [wait, say] = [
      { step: 1, verb: "wait", args: {} },
      { step: 2, verb: "say", args: { who: 2 } },
    ];
    expect(await stepsOf(written(WAIT, { verb: "say", who: 2 }))).toEqual([null, [wait, say]]);
    expect(await stepsOf(written(WAIT, { verb: "fly" }))).toEqual(["verb", [wait, { step: 2, verb: "fly", args: {} }]]);
    expect(await stepsOf("wait")).toEqual(["shape", []]);
  });

  it("reads an answer with the cast that it was asked with, whoever has joined since", async () => {
    await saveCast(store.sql, [{ id: 4, name: "Dawn", persona: "" }], now + 1);
    await hire({ answer: () => '{"says":"I saw Dawn."}' });
    const failedAt = async (tick: number): Promise<unknown> =>
      (await outcome(await send({ kind: "line", hearer: 2, turn: 1 }, tick))).row?.failed;
    expect([await failedAt(now), await failedAt(now + 1)]).toEqual([null, "grounding"]);
  });

  it("does not ask again when an answered job is delivered a second time", async () => {
    const { generated } = await hire();
    const request = await send();
    const { id = "" } = await queue.add("plan", { request });
    expect((await jobEnded(queue, id, patiently))?.returnvalue).toBe("nothing to do");
    expect([generated.length, (await outcome(request)).calls.length]).toEqual([1, 1]);
  });

  it("keeps both answers and one row when two workers hold the same request", async () => {
    const held: (() => void)[] = [];
    const answer = (): Promise<string> =>
      new Promise((resolve) => {
        if (held.push(() => resolve(written(WAIT))) === 2) for (const release of held) release();
      });
    await Promise.all([hire({ answer }), hire({ answer })]);
    const request = await send();
    await jobEnded(queue, (await queue.add("plan", { request })).id ?? "", patiently);
    expect((await outcome(request)).calls.map((call) => call.answer)).toEqual([written(WAIT), written(WAIT)]);
    expect(await store.sql("SELECT FROM proposal WHERE tick = $1", [now])).toHaveLength(1);
  });

  it("stores and judges NUL, half a surrogate pair and nothing at all like any other answer", async () => {
    const server = await hire();
    const cases: [Topic, string, string, string | null][] = [
      [{ kind: "plan" }, "a\0b", "a\\u0000b", "shape"],
      [{ kind: "plan" }, '{"steps":[{"verb":"\\u0000\ud800"}]}', written({ verb: "\0\ud800" }), "verb"],
      [{ kind: "plan" }, '{"steps":[{"verb":"wait","reason":"\udc00"}]}', written({ ...WAIT, reason: "\udc00" }), null],
      [{ kind: "plan" }, "", "", "shape"],
      [{ kind: "line", hearer: 2, turn: 1 }, '{"says":"Hi \ud83d."}', '{"says":"Hi \\ud83d."}', "shape"],
      [{ kind: "reflection" }, '{"\\u0000":1}', '{"\\u0000":1}', "shape"],
    ];
    for (const [topic, exact, stored, failed] of cases) {
      server.script(() => exact);
      expect(await outcome(await send(topic))).toMatchObject({
        row: { answer: stored, failed },
        calls: [{ answer: exact }],
      });
    }
  });

  it("keeps the thinking of a model that never got to its answer, and refuses the answer", async () => {
    await hire({ answer: () => ({ fault: "thinking-only" }) });
    expect(await outcome(await send())).toMatchObject({
      row: { failed: "shape" },
      calls: [{ thinking: "Let me think." }],
    });
  });

  it("embeds at most 32 texts a call, and each text once for a digest, across workers", async () => {
    const texts = Array.from({ length: 70 }, (_, index) => `counted ${index} sheep`);
    await remember(now, ...texts, ...texts);
    const first = await hire();
    await outcome(await send(null));
    await first.worker.close();
    await remember(now, ...texts, "one more");
    const second = await hire();
    await outcome(await send(null));
    await outcome(await send());
    expect(first.embedded.map(({ length }) => length).slice(-3)).toEqual([32, 32, 6]);
    expect(
      first.embedded
        .flat()
        .filter((text) => text.includes("sheep"))
        .sort(),
    ).toEqual(texts.sort());
    expect(second.embedded).toEqual([["one more"]]);
  });

  it("lets recall lag by less than 250 ticks to save a swap, and records where it stopped", async () => {
    const { embedded, generated } = await hire();
    await outcome(await send(null));
    embedded.length = 0;
    const memory = await remember(now + 1, "Bo in sight, waving");
    const recallAt = async (tick: number): Promise<[number | undefined, boolean | undefined]> => {
      const { recall } = (await outcome(await send({ kind: "plan" }, tick))).calls[0] as Call;
      return [recall?.through, recall?.top.some(({ id }) => id === memory)];
    };
    expect([await recallAt(now + 250), embedded.length]).toEqual([[now, false], 0]);
    // It is weighty, so it is shown though it has no vector.
    expect(generated.at(-1)?.prompt).toContain("waving");
    expect([await recallAt(now + 251), embedded.length]).toEqual([[now + 251, true], 1]);
    // An old request that is sent again must not remember its future.
    expect(await recallAt(now)).toEqual([now, false]);
    expect(generated.at(-1)?.prompt).not.toContain("waving");
  });

  it("backfills every memory under a new embedder of another width, with progress", async () => {
    await remember(now, ...Array.from({ length: 1100 }, (_, index) => `saw cloud ${index % 40}`));
    await hire({ width: 48 }, { embedModel: "another-embedder" });
    await outcome(await send(null));
    const without =
      "SELECT id FROM memory EXCEPT SELECT memory FROM memory_vector WHERE digest = $1 AND vector_dims(v) = 48";
    expect(await store.sql(without, [digestOf("another-embedder")])).toEqual([]);
    expect(site.logged).toContainEqual(expect.stringMatching(/^embedding memories with another-embedder: 0 of \d+/));
    expect((await outcome(await send())).row?.verdict).toBe("accepted");
  });

  it.each<[string, Fault["fault"]]>([
    ["busy", "busy"],
    ["broken reply", "500"],
    ["broken reply", "half"],
  ])("tries again after '%s' (%s), and writes a row only for the answer", async (failure, fault) => {
    let calls = 0;
    await hire({ answer: (asked) => (calls++ === 0 ? { fault } : usualAnswer(asked)) });
    expect(await outcome(await send())).toMatchObject({
      row: { verdict: "accepted" },
      calls: [{ failure, answer: null }, { failure: null }],
    });
  });

  it("gives up on a call that keeps timing out, and retry sends the same prompt again", async () => {
    const slow = await hire({ answer: () => ({ fault: "hang" }) }, { deadlineMs: 50 });
    const request = await send();
    const calls = Array(ATTEMPTS).fill({ failure: "timed out" });
    expect(await outcome(request)).toMatchObject({ row: undefined, calls, ending: "failed" });
    expect(await failedRequests(store.sql, [request])).toMatchObject([{ attempts: ATTEMPTS, villager: "Ada" }]);

    await slow.worker.close();
    const { generated } = await hire();
    expect(await retry(store.sql, queue, request, patiently)).toMatchObject({
      row: { verdict: "accepted" },
      failure: null,
    });
    expect(generated).toMatchObject([{ options: { seed: now + 1 } }]);
    expect(await failedRequests(store.sql, [request])).toEqual([]);
  });

  it.each<[string, Fault["fault"], string]>([
    ["prompt too long", "too-long", "Raise the context"],
    ["bad request", "bad-request", "Check that the model suits"],
  ])("fails at once on '%s', and names the fix", async (failure, fault, fix) => {
    await hire({ answer: () => ({ fault }) });
    const calls = [{ failure, message: expect.stringContaining(fix) }];
    expect(await outcome(await send())).toMatchObject({ row: undefined, calls, ending: "failed" });
  });

  it.each<[string, Fault["fault"]]>([
    ["unreachable", "reset"],
    ["model missing", "missing"],
    ["out of memory", "oom"],
  ])("pauses on '%s': the call in hand fails, and the next job waits for the server", async (failure, fault) => {
    const server = await hire({ answer: () => ({ fault }) });
    const [inHand, next] = [await send(), await send()];
    expect(await outcome(inHand)).toMatchObject({ calls: [{ failure }], ending: "failed" });
    await expect.poll(() => server.generated.length).toBeGreaterThan(1);
    expect(server.worker.status).toMatchObject({ ready: false, trouble: expect.stringContaining(failure) });
    server.script(usualAnswer);
    expect(await outcome(next)).toMatchObject({ row: { verdict: "accepted" }, calls: [{ failure: null }] });
  });

  it("hands its job back when it is stopped in mid-call, with no failure", async () => {
    const first = await hire({ answer: () => ({ fault: "hang" }) });
    const request = await send();
    await expect.poll(() => first.generated.length).toBe(1);
    await first.worker.close();
    await hire();
    expect(await outcome(request)).toMatchObject({ row: { verdict: "accepted" }, calls: [{ failure: null }] });
  });

  it("does not send a request that went stale in the queue, nor try one again that would be", async () => {
    const [stale, nearly] = [await write({ kind: "plan" }, now - 1), await write({ kind: "plan" })];
    await store.sql("UPDATE world SET tick = $1", [now + 1_000_000]);
    await store.sql("UPDATE pending SET asked_at = now() - interval '1 minute'");
    await store.sql("INSERT INTO stretch VALUES (1, 0, 1, 10, 1, 0, 0, 0)");
    await hire({ answer: () => ({ fault: "busy" }) });
    for (const request of [stale, nearly]) await enqueue(queue, request);
    expect(await outcome(stale.id)).toMatchObject({ calls: [], ending: "lapsed" });
    expect(await outcome(nearly.id)).toMatchObject({ calls: [{ failure: "busy" }], ending: "failed" });
    await store.sql("UPDATE world SET tick = 0");
  });

  it.each([
    ["release", "UPDATE run SET release = '9.9.9'", `this worker is release ${RELEASE}, and the world runs on 9.9.9`],
    [
      "embedding digest",
      "UPDATE run SET embed_digest = repeat('0', 64)",
      "and the world with embedder at 000000000000",
    ],
    ["queue", "UPDATE world SET queue = CASE queue WHEN 'Redis' THEN 'Postgres' ELSE 'Redis' END", "REDIS_URL"],
  ])("is refused when it joins a world on another %s", async (_what, change, words) => {
    await store.sql("UPDATE run SET release = $1, embed_model = 'embedder', embed_digest = $2", [
      RELEASE,
      digestOf("embedder"),
    ]);
    await store.sql(change);
    const { worker, generated } = await hire({}, {}, "joined");
    await send();
    await expect.poll(() => worker.refused.reason?.message).toContain(words);
    expect(generated).toEqual([]);
  });
});
