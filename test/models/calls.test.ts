import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { CompatibleServer } from "../../src/models/choices.js";
import { FIXES } from "../../src/models/failure.js";
import { PROBE_MS, REPLY_LIMIT_BYTES } from "../../src/models/http/endpoint.js";
import type { Models } from "../../src/models/model.js";
import type { ModelOptions } from "../../src/models/source.js";
import { digestOf } from "../support/stand-in.js";
import {
  config,
  deadEnd,
  EMBEDDER,
  failureOf,
  GENERATOR,
  type Handler,
  NOMIC,
  never,
  open,
  question,
  serve,
  standIn,
} from "./rig.js";

const ollama = {
  kind: "Ollama",
  at: (url: string): Partial<ModelOptions> => ({ env: { OLLAMA_HOST: url } }),
  answer: (count: unknown): object => ({
    message: { content: "x" },
    done: true,
    prompt_eval_count: count,
    eval_count: count,
  }),
  cutOff: { message: { content: "x x x" }, done: false },
  onlyThinking: (thinking?: string): object => ({ message: { content: "", thinking }, done: true }),
  vectors: (embeddings: unknown[]): object => ({ embeddings }),
};

const compatible = {
  kind: "an OpenAI-compatible server",
  at: (url: string): Partial<ModelOptions> => ({
    env: { FIRSTLIGHT_GENERATE_URL: url, FIRSTLIGHT_EMBED_URL: `${url}/v1/` },
    model: GENERATOR,
    embedModel: EMBEDDER,
  }),
  answer: (count: unknown): object => ({
    choices: [{ message: { content: "x" }, finish_reason: "stop" }],
    usage: { prompt_tokens: count, completion_tokens: count },
  }),
  cutOff: { choices: [{ message: { content: "x x x" }, finish_reason: null }] },
  onlyThinking: (reasoning_content?: string): object => ({
    choices: [{ message: { content: "", reasoning_content }, finish_reason: "stop" }],
  }),
  vectors: (rows: unknown[]): object => ({ data: rows.map((embedding, index) => ({ index, embedding })) }),
};

const texts = [
  { text: "Bo gave me FOOD", purpose: "memory" },
  { text: "Who has food?", purpose: "question" },
] as const;

/** Lists the usual models on either API, and leaves the calls to `handler`. */
function serveCalls(handler: Handler, owned_by?: string): Promise<string> {
  const names = [GENERATOR, EMBEDDER];
  const lists: Record<string, object> = {
    "/api/version": { version: "1" },
    "/api/tags": { models: names.map((name) => ({ name, digest: digestOf(name) })) },
    "/v1/models": { data: names.map((id) => ({ id, owned_by })) },
  };
  return serve((request, ...rest) => lists[request.url ?? ""] ?? handler(request, ...rest));
}

async function ready(options: Partial<ModelOptions>): Promise<Models> {
  return (await open(options)).ready(never);
}

describe.each([ollama, compatible])("$kind", ({ at, answer, cutOff, onlyThinking, vectors }) => {
  const replying = async (handler: Handler): Promise<Models> => ready(at(await serveCalls(handler)));

  it("is sent the question, and its answer comes back untouched", async () => {
    const server = await standIn({ answer: () => " ```\0\ud800 " });
    const { generator } = await ready(at(server.url));
    const schema = { type: "string" };
    const got = await generator.generate({ ...question, system: "Be brief.", schema, thinking: 10 }, never);
    expect(got).toMatchObject({ text: " ```\0\ud800 ", thinking: null, stop: "stop", tokensIn: 4 });
    expect(server.generated).toMatchObject([
      { system: "Be brief.", prompt: "Well?", format: schema, options: { num_predict: 50, seed: 7, temperature: 0 } },
    ]);
    expect(generator.pin).toMatchObject({ name: GENERATOR, digest: expect.stringMatching(/^[0-9a-f]{64}$/) });
  });

  it("embeds a batch in one call, worded as the model was trained", async () => {
    const server = await standIn({ width: 16, models: [GENERATOR, NOMIC] });
    const { embedder } = await ready({ ...at(server.url), embedModel: NOMIC });
    expect((await embedder.embed(texts, never)).vectors.map(({ length }) => length)).toEqual([16, 16]);
    expect((await embedder.embed([], never)).vectors).toEqual([]);
    expect(server.embedded).toEqual([["search_document: bo gave me food", "search_query: who has food?"]]);
  });

  it.each([
    ["500", "broken reply"],
    ["busy", "busy"],
    ["reset", "unreachable"],
    ["half", "broken reply"],
    ["missing", "model missing"],
    ["oom", "out of memory"],
    ["too-long", "prompt too long"],
    ["bad-request", "bad request"],
  ] as const)("names the fault %s as %s", async (fault, name) => {
    const server = await standIn({ answer: () => ({ fault }), embed: () => ({ fault }) });
    const { generator, embedder } = await ready(at(server.url));
    expect((await failureOf(generator.generate(question, never))).failure).toBe(name);
    expect((await failureOf(embedder.embed(texts, never))).failure).toBe(name);
  });

  it("reads the message before the status", async () => {
    const error = 'do embedding request: Post "http://127.0.0.1:1/embedding": EOF';
    const { embedder } = await replying((_, response) => response.writeHead(400).end(JSON.stringify({ error })));
    expect((await failureOf(embedder.embed(texts, never))).failure).toBe("unreachable");
  });

  it("counts thinking alone, and an answer given up on, as answers", async () => {
    const server = await standIn({ answer: () => ({ fault: "thinking-only" }) });
    const thought = await (await ready(at(server.url))).generator.generate(question, never);
    expect(thought).toMatchObject({ text: "", thinking: "Let me think." });
    const aborted = await (await replying(() => cutOff)).generator.generate(question, never);
    expect(aborted).toMatchObject({ text: "x x x", stop: "aborted", tokensOut: 0 });
  });

  it.each([
    [-5, 0],
    [2.6, 3],
    [1e30, 2 ** 31 - 1],
    ["many", 0],
  ])("reads a token count of %s as %s", async (said, count) => {
    const { generator } = await replying(() => answer(said));
    expect(await generator.generate(question, never)).toMatchObject({ tokensIn: count, tokensOut: count });
  });

  it.each([
    ["a web page", "<html>"],
    ["no bytes", ""],
    ["other JSON", "{}"],
    ["null", "null"],
    ["too many bytes", " ".repeat(REPLY_LIMIT_BYTES) + JSON.stringify(answer(1))],
  ])("calls %s a broken reply", async (_, body) => {
    const { generator } = await replying((_, response) => response.end(body));
    expect((await failureOf(generator.generate(question, never))).failure).toBe("broken reply");
  });

  it.each([
    ["too few vectors", [[1]]],
    ["vectors of two widths", [[1], [1, 2]]],
    ["empty vectors", [[], []]],
    ["a null in a vector", [[1], [null]]],
    ["a number past float32", [[1], [1e39]]],
  ])("calls %s a broken reply", async (_, rows) => {
    const { embedder } = await replying(() => vectors(rows));
    expect((await failureOf(embedder.embed(texts, never))).failure).toBe("broken reply");
  });

  it("refuses a width that changes between calls", async () => {
    const row: number[] = [];
    const { embedder } = await replying(() => row.push(1) && vectors([row, row]));
    await embedder.embed(texts, never);
    expect((await failureOf(embedder.embed(texts, never))).message).toContain("2 wide");
  });

  it("closes the socket at the deadline", async () => {
    const closed = vi.fn();
    const url = await serveCalls((request) => void request.socket.on("close", closed));
    const { generator } = await ready({ ...at(url), deadlineMs: 500 });
    expect((await failureOf(generator.generate(question, never))).failure).toBe("timed out");
    await vi.waitFor(() => expect(closed).toHaveBeenCalled());
  });

  it("gets ready under a deadline of 1 ms, which binds only calls", async () => {
    const { generator } = await ready({ ...at((await standIn({ delayMs: 200 })).url), deadlineMs: 1 });
    expect((await failureOf(generator.generate(question, never))).failure).toBe("timed out");
  });

  it("throws the signal's own reason when it is stopped in mid-call", async () => {
    const stop = new AbortController();
    const { generator } = await replying(() => stop.abort("enough"));
    await expect(generator.generate(question, stop.signal)).rejects.toBe("enough");
  });

  it("passes on Retry-After, as seconds or as a date", async () => {
    const headers = ["7", new Date(Date.now() + 60_000).toUTCString(), "soon"];
    const { generator } = await replying((_, response) =>
      response.writeHead(429, { "retry-after": headers.shift() }).end(),
    );
    const next = async (): Promise<unknown> => (await failureOf(generator.generate(question, never))).retryAfterMs;
    expect(await next()).toBe(7000);
    expect(await next()).toBeGreaterThan(50_000);
    expect(await next()).toBe(10_000);
  });

  it("sends URL credentials as a header, and quotes the server in one short line without them", async () => {
    const basic = Buffer.from("ada:s3/cret").toString("base64");
    let sent: string | undefined;
    const url = await serveCalls((request, response) => {
      sent = request.headers.authorization;
      return response.writeHead(500).end(`${sent}\n\0\x1b[31m s3/cret s3%2Fcret ${"x".repeat(9000)}`);
    });
    const { generator } = await ready(at(url.replace("//", "//ada:s3%2Fcret@")));
    const { message } = await failureOf(generator.generate(question, never));
    expect(sent).toBe(`Basic ${basic}`);
    expect(message).toContain("Basic *** *** *** xxx");
    expect(message).toMatch(/^\P{C}{1,500}$/u);
  });

  it("is unreachable when it hangs up", async () => {
    expect((await failureOf(ready(at(await deadEnd())))).failure).toBe("unreachable");
  });

  it("is waited for when it is slow to list its models, and is unreachable when it never does", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const list = { version: "1", models: [GENERATOR, EMBEDDER].map((name) => ({ name, digest: "" })), data: [] };
    const after = (ms: number, reply?: object): Promise<string> => serve(() => vi.advanceTimersByTime(ms) && reply);
    expect((await ready(at(await after(4000, list)))).generator.pin.name).toBe(GENERATOR);
    expect((await failureOf(ready(at(await after(PROBE_MS))))).message).toMatch(/^unreachable: .* silent for 20000 ms/);
  });

  it("takes JSON that the server filed as thinking for the answer, and never looks for it among other words", async () => {
    const thoughts = ['{"a":1}', 'Perhaps {"a":1}'];
    const { generator } = await replying(() => onlyThinking(thoughts.shift()));
    const next = (): Promise<unknown> => generator.generate({ ...question, schema: { type: "object" } }, never);
    expect(await next()).toMatchObject({ text: '{"a":1}', thinking: null });
    expect(await next()).toMatchObject({ text: "", thinking: 'Perhaps {"a":1}' });
  });

  it.each([
    [401, "Incorrect API key provided: sk-12***34.", "bad key"],
    [400, "API key not valid. Please pass a valid API key.", "bad key"],
    [403, "This model requires moderation. Your input was flagged.", "bad request"],
    [402, "Payment required", "no credit"],
    [429, "You exceeded your current quota, please check your plan and billing details.", "no credit"],
    [400, "Your credit balance is too low to access the API.", "no credit"],
    [
      429,
      `You exceeded your current quota. ${"For more, see the docs. ".repeat(20)}Please retry in 3.5s.`,
      "rate limited",
    ],
    [429, "Resource has been exhausted (e.g. check quota).", "rate limited"],
    [429, "", "rate limited"],
    [500, "llama-server process has terminated: exit status 2", "unreachable"],
    [500, "llama-server process no longer running: -1", "unreachable"],
    [500, "timed out waiting for llama-server to start", "unreachable"],
    [500, "llama-server process has terminated: cudaMalloc failed: out of memory", "out of memory"],
    [500, "prediction aborted, token repeat limit reached", "repetition"],
  ] as const)("names a %s that says %j as %s, with its own advice", async (status, message, name) => {
    const { generator } = await replying((_, response) =>
      response.writeHead(status).end(JSON.stringify({ error: { message } })),
    );
    expect(await failureOf(generator.generate(question, never))).toMatchObject({ failure: name, fix: FIXES[name] });
  });

  it("waits longer after each 429 that names no wait, until a call gets through", async () => {
    const replies = ["", "", "", "", "Rate limit reached. Please try again in 1m2.5s.", undefined, ""];
    const { generator } = await replying((_, response) => {
      const said = replies.shift();
      return said === undefined ? answer(1) : response.writeHead(429).end(said);
    });
    const waits: unknown[] = [];
    while (replies.length > 0)
      waits.push(
        await generator.generate(question, never).then(
          ({ text }) => text,
          (error) => error.retryAfterMs,
        ),
      );
    expect(waits).toEqual([10_000, 20_000, 40_000, 60_000, 62_500, "x", 10_000]);
  });
});

describe("Ollama's own API", () => {
  it("is sent a raw question as one text, to be continued by one line", async () => {
    const model = await standIn({ answer: () => "Yes." });
    const { generator } = await ready(ollama.at(model.url));
    const answer = await generator.generate({ ...question, prompt: "Ill?\nNo.\n\nWell?\n", raw: true }, never);
    expect(answer.text).toBe("Yes.");
    expect(model.generated).toMatchObject([
      { raw: "Ill?\nNo.\n\nWell?\n", truncate: false, options: { stop: ["\n"] } },
    ]);
  });

  it("does not stop a raw answer at a line's end inside a JSON object", async () => {
    const server = await standIn();
    await (await ready(ollama.at(server.url))).generator.generate(
      { ...question, raw: true, schema: { type: "object" } },
      never,
    );
    expect(server.generated[0]?.options).not.toHaveProperty("stop");
  });

  /** What one raw question becomes for a model with these details, and what the user is told of it. */
  async function askedOf(version: string, model: { name: string }): Promise<{ sent: object; told: string }> {
    const [sent, progress] = [{}, vi.fn()];
    const url = await serve((request, _, body) => {
      if (request.method === "GET")
        return { version, models: [model, { name: EMBEDDER }].map((one) => ({ ...one, digest: "" })) };
      return Object.assign(sent, JSON.parse(body.toString())) && ollama.answer(1);
    });
    const source = await open({ ...ollama.at(url), model: model.name, progress });
    await source.ready(never);
    await (await source.ready(never)).generator.generate({ ...question, raw: true }, never);
    return { sent, told: progress.mock.calls.map(([{ task }]) => task).join("\n") };
  }

  it.each([
    ["0.33.0", "gptoss", { think: "low", messages: [{ content: "Well?" }], options: { num_predict: 1064 } }],
    ["0.24.0", "gemma4", { prompt: "<bos>Well?", think: false }],
    ["0.30.0", "gemma4", { prompt: "Well?" }],
  ])("on %s asks a %s model in the way that works there", async (version, family, sent) => {
    const model = { name: "mine:1b", details: { family } };
    expect(await askedOf(version, model)).toMatchObject({ sent, told: "" });
  });

  it.each([
    ["0.33.0", { name: "big:1t", remote_host: "https://ollama.com:443" }, /^.*cloud ignores schemas.*$/],
    ["0.32.9", { name: "mine:4b-mlx" }, /^.*MLX.*$/],
    ["0.33.0", { name: "mine:4b-mlx" }, /^$/],
    ["0.9.6", { name: "mine:4b", details: { family: "qwen35" } }, /^.*before 0\.31\.2.*$/],
    ["0.31.2", { name: "mine:4b", details: { family: "qwen35" } }, /^$/],
  ])("on %s warns once if %j will ignore its schema", async (version, model, told) => {
    expect((await askedOf(version, model)).told).toMatch(told);
  });

  it("is told not to truncate, shift, stream or think", async () => {
    const server = await standIn();
    await (await ready(ollama.at(server.url))).generator.generate({ ...question, repeatPenalty: 1 }, never);
    expect(server.generated).toMatchObject([
      { truncate: false, shift: false, stream: false, think: false, options: { num_ctx: 1024, repeat_penalty: 1 } },
    ]);
  });

  it.each([true, false])("tells whether both models are loaded (%s), and never throws", async (bothLoaded) => {
    const server = await standIn({ bothLoaded });
    const models = await ready(ollama.at(server.url));
    await models.generator.generate(question, never);
    expect([await models.sideBySide(), await models.processor()]).toEqual([bothLoaded, "CPU"]);
    await server.close();
    expect([await models.sideBySide(), await models.processor()]).toEqual([false, "unknown"]);
  });
});

describe("the OpenAI-compatible API", () => {
  const both = (url: string): ModelOptions["env"] => ({ FIRSTLIGHT_GENERATE_URL: url, FIRSTLIGHT_EMBED_URL: url });
  const configured = (server: CompatibleServer): ModelOptions["config"] => ({
    ...config,
    generate: { ...config.generate, server: { model: GENERATOR, ...server } },
    embed: { ...config.embed, server: { model: EMBEDDER, ...server } },
  });

  it("uses a server's only model, and never looks for Ollama", async () => {
    const looked = vi.fn();
    const env = { ...both((await standIn({ models: ["solo"] })).url), OLLAMA_HOST: await serve(looked) };
    expect((await ready({ env })).generator.pin.name).toBe("solo");
    expect(looked).not.toHaveBeenCalled();
  });

  it("lists the models when none is named", async () => {
    const env = both((await standIn({ models: ["a", "b"] })).url);
    expect((await failureOf(ready({ env }))).message).toContain("Name one with --model: a, b.");
  });

  it("serves one role while Ollama serves the other", async () => {
    const [local, remote] = [await standIn({ models: [EMBEDDER] }), await standIn({ models: ["big"] })];
    const models = await ready({ env: { OLLAMA_HOST: local.url, FIRSTLIGHT_GENERATE_URL: remote.url } });
    expect([models.generator.pin.name, models.embedder.pin.name]).toEqual(["big", EMBEDDER]);
    expect(await models.sideBySide()).toBe(true);
  });

  it("pins a model by its id and revision", async () => {
    const { url } = await standIn();
    const { generator } = await ready({ config: configured({ url, revision: "june" }) });
    expect(generator.pin.digest).toBe(digestOf(`${GENERATOR}\njune`));
  });

  it("sends the key from the variable that the config names, and never shows it", async () => {
    const url = await serveCalls((request, response) => response.writeHead(401).end(request.headers.authorization));
    const keyed = configured({ url, key_env: "MY_KEY" });
    const { generator } = await ready({ config: keyed, env: { MY_KEY: "sk-123\n" } });
    expect((await failureOf(generator.generate(question, never))).message).toMatch(/Bearer \*\*\*\. Check the API key/);
    expect((await failureOf(ready({ config: keyed }))).message).toContain("key_env");
  });

  it.each([
    ["llamacpp", true],
    ["somebody", false],
  ])("sends settings outside the common API only where they are known (%s)", async (owner, known) => {
    let sent = {};
    const url = await serveCalls((_request, _response, body) => {
      sent = JSON.parse(body.toString());
      return compatible.answer(1);
    }, owner);
    await (await ready(compatible.at(url))).generator.generate({ ...question, repeatPenalty: 1 }, never);
    expect("repeat_penalty" in sent).toBe(known);
  });
});
