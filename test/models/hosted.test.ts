// OpenAI-compatible servers as people really have them. Each stand-in refuses in its upstream's own words.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { SAYS_SCHEMA } from "../../src/law/forms/says.js";
import type { Generator } from "../../src/models/model.js";
import type { Body } from "../../src/models/openai/client.js";
import { responseFormatOf } from "../../src/models/openai/schema.js";
import type { ModelOptions } from "../../src/models/source.js";
import { config, failureOf, type Handler, never, open, question, SMOL, serve } from "./rig.js";

interface Api {
  url: string;
  bodies: Body[];
  routes: string[];
}

type Refusal = [status: number, reply: unknown];

const listing =
  (...models: object[]): Handler =>
  () => ({ data: models });

async function api(refuse: (body: Body) => Refusal | false = () => false, list: Handler = listing()): Promise<Api> {
  const [bodies, routes]: [Body[], string[]] = [[], []];
  const url = await serve((request, response, bytes) => {
    routes.push(request.url ?? "");
    if (request.method === "GET") return list(request, response, bytes);
    const body = JSON.parse(bytes.toString());
    bodies.push(body);
    const refusal = refuse(body);
    if (refusal) return response.writeHead(refusal[0]).end(JSON.stringify(refusal[1]));
    return { choices: [{ message: { content: "x" }, finish_reason: "stop" }] };
  });
  return { url, bodies, routes };
}

async function generatorAt(url: string, { env, ...options }: Partial<ModelOptions> = {}): Promise<Generator> {
  const urls = { FIRSTLIGHT_GENERATE_URL: url, FIRSTLIGHT_EMBED_URL: url };
  return (await (await open({ model: "m", embedModel: "e", env: { ...urls, ...env }, ...options })).ready(never))
    .generator;
}

const error = (message: string, status = 400): Refusal => [status, { error: { message } }];

describe("a named model", () => {
  it.each<[string, Handler]>([
    ["lists only others", listing({ id: "other" })],
    ["has no list", (_, response) => response.writeHead(404).end()],
    ["keeps its list from this key", (_, response) => response.writeHead(403).end()],
    ["answers with a web page", (_, response) => response.end("<html>")],
  ])("is tried on a server that %s", async (_, list) => {
    const server = await api(undefined, list);
    expect((await (await generatorAt(server.url)).generate(question, never)).text).toBe("x");
    expect(server.bodies).toMatchObject([{ model: "m" }]);
  });

  it.each([
    [listing({ id: "a" }, { id: "b" }), "Name one with --model: a, b."],
    [listing(), "Check --model, and the base URL, which usually ends in /v1."],
  ])("that the server does not have gets advice that is not --pull", async (list, fix) => {
    const { url } = await api(() => error("The model `m` does not exist", 404), list);
    expect(await failureOf((await generatorAt(url)).generate(question, never))).toMatchObject({
      failure: "model missing",
      fix,
    });
  });
});

it("reads a list of models that is a bare array", async () => {
  const { url } = await api(undefined, () => [{ id: "solo" }]);
  expect((await generatorAt(url, { model: undefined })).pin.name).toBe("solo");
});

it("takes a whole route as a base URL, and keeps its query without showing a key in it", async () => {
  const query = "?api-version=2026-01-01&api-key=hunter2";
  const server = await api(() => error(`nothing at ${query}`));
  const generator = await generatorAt(`${server.url}/v1/chat/completions${query}`);
  expect((await failureOf(generator.generate(question, never))).message).toContain("2026-01-01&api-key=***");
  expect([...new Set(server.routes)]).toEqual([`/v1/models${query}`, `/v1/chat/completions${query}`]);
});

describe("a key of the body", () => {
  const mistral = { object: "error", message: { detail: [{ type: "extra_forbidden", loc: ["body", "seed"] }] } };

  it.each<[string, Refusal]>([
    ["seed", [400, [{ error: { message: 'Invalid JSON payload received. Unknown name "seed": Cannot find field.' } }]]],
    ["seed", [422, mistral]],
    ["temperature", error("Unsupported value: 'temperature' does not support 0 with this model.")],
  ])("that the server refuses is left out from then on, and the user is told: %s", async (key, refusal) => {
    const [server, progress] = [await api((body) => key in body && refusal), vi.fn()];
    const generator = await generatorAt(server.url, { progress });
    await generator.generate(question, never);
    await generator.generate(question, never);
    expect(server.bodies.map((body) => key in body)).toEqual([true, false, false]);
    expect(progress.mock.calls).toEqual([[{ task: `${server.url}/v1 refuses ${key}, so it is left out` }]]);
  });

  it("is renamed for a server that has given up max_tokens", async () => {
    const refusal = error(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
    const server = await api((body) => "max_tokens" in body && refusal);
    await (await generatorAt(server.url)).generate(question, never);
    expect(server.bodies.at(-1)).toMatchObject({ max_completion_tokens: question.limit });
  });

  it("turns OpenAI's reasoning off, unless the model has none", async () => {
    const refusal = error("Unrecognized request argument supplied: reasoning_effort");
    const server = await api((body) => "reasoning_effort" in body && refusal, listing({ id: "m", owned_by: "system" }));
    await (await generatorAt(server.url)).generate(question, never);
    expect(server.bodies.map((body) => body.reasoning_effort)).toEqual(["none", undefined]);
  });

  it("can be added or removed in the config and the environment", async () => {
    const { url, bodies } = await api();
    const generate = {
      ...config.generate,
      server: { url, body: { seed: null, top_p: 0.5, provider: { only: null } } },
    };
    const env = { FIRSTLIGHT_GENERATE_URL: undefined, FIRSTLIGHT_GENERATE_BODY: '{"top_p": 0.9}' };
    await (await generatorAt(url, { config: { ...config, generate }, env })).generate(question, never);
    expect(bodies).toMatchObject([{ top_p: 0.9, provider: { only: null }, temperature: 0 }]);
    expect(bodies[0]).not.toHaveProperty("seed");
  });

  it("that the user set is kept though the server refuses it", async () => {
    const { url, bodies } = await api(() => error("Unsupported parameter: 'seed'"));
    const generator = await generatorAt(url, { env: { FIRSTLIGHT_GENERATE_BODY: '{"seed": 1}' } });
    expect([(await failureOf(generator.generate(question, never))).failure, bodies.length]).toEqual(["bad request", 1]);
  });

  it.each(["seed=1", "[]", "null"])("is not read from %s", async (FIRSTLIGHT_GENERATE_BODY) => {
    const failure = await failureOf(generatorAt((await api()).url, { env: { FIRSTLIGHT_GENERATE_BODY } }));
    expect(failure.reason).toBe("FIRSTLIGHT_GENERATE_BODY is not a JSON object");
  });
});

describe("a schema", () => {
  const closed = (properties: object): object => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });

  it("gets a type beside each const and enum, and is strict", () => {
    const steps = (verb: object, who: object): object =>
      closed({ steps: { type: "array", items: { anyOf: [closed({ verb, who })] } } });
    expect(responseFormatOf(steps({ const: "go" }, { enum: [1, 2] })).json_schema).toEqual({
      name: "plan",
      schema: steps({ type: "string", const: "go" }, { type: "number", enum: [1, 2] }),
      strict: true,
    });
  });

  it.each([
    { type: "string" },
    { type: "object", properties: {}, required: [] },
    { ...closed({ a: { type: "string" } }), required: [] },
    closed({ a: { enum: [{ x: 1 }] } }),
    closed({ a: { oneOf: [{ type: "string" }] } }),
  ])("is not strict if a hosted API would refuse it so: %j", (schema) => {
    expect(responseFormatOf(schema).json_schema).toEqual({ name: "plan", schema, strict: false });
  });

  it("stops being strict for a server that refuses one of its keywords", async () => {
    const isStrict = (body: Body): boolean => JSON.stringify(body).includes('"strict":true');
    const refusal = error("Invalid schema for response_format 'plan': 'pattern' is not permitted.");
    const server = await api((body) => isStrict(body) && refusal);
    await (await generatorAt(server.url)).generate({ ...question, schema: SAYS_SCHEMA }, never);
    expect(server.bodies.map(isStrict)).toEqual([true, false]);
  });
});

it("reaches a server and the hub through HTTPS_PROXY, and never shows its password", async () => {
  const tunnels = new Map<string | undefined, string | undefined>();
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.set(url, headers["proxy-authorization"]);
    socket.end("HTTP/1.1 407 No\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const env = { HTTPS_PROXY: `http://ada:hunter2@127.0.0.1:${(proxy.address() as AddressInfo).port}` };

  const { message } = await failureOf(generatorAt("https://api.invalid", { env }));
  expect(message).toMatch(/^unreachable: (?!.*hunter2).*Proxy.*407/);
  const OLLAMA_HOST = await serve(() => ({ version: "1", models: [] }));
  const source = await open({
    env: { ...env, OLLAMA_HOST, HF_ENDPOINT: "https://hub.invalid" },
    model: SMOL,
    pull: true,
  });
  await failureOf(source.ready(never));
  const login = `Basic ${btoa("ada:hunter2")}`;
  expect(Object.fromEntries(tunnels)).toEqual({ "api.invalid:443": login, "hub.invalid:443": login });
});
