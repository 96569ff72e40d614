import getPort from "get-port";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { draw } from "../../src/mind/draw.js";
import { ollamaAddress } from "../../src/models/http/address.js";
import type { ModelSource, Models } from "../../src/models/model.js";
import { OllamaLocator } from "../../src/models/ollama/locate.js";
import type { Question } from "../../src/models/question.js";
import { openModels } from "../../src/models/source.js";
import { cacheDirectory } from "../../src/models/weights/cache.js";
import type { Failures, Queue } from "../../src/web/shapes.js";
import { config, deadEnd, failureOf, never, open, question, scratch } from "../models/rig.js";
import { launchBrowser } from "../support/browser.js";
import { startPageRun } from "../support/page-run.js";
import { openSite } from "../support/site.js";

const NAMED = { model: "smollm2-135m-instruct:q8_0", embedModel: "all-minilm-l6-v2:f16" };
const FIRST_DOWNLOAD_MS = 20 * 60_000;
const PLAN = /^"go (home|pond), wait"$/;
const asked: Question = { ...question, schema: { type: "string", pattern: "^go (home|pond), wait$" } };

let locator: OllamaLocator;
let source: ModelSource;
let models: Models;
let url: string;

// The locator starts the server, so that the tests know its address and can reach /v1 too.
beforeAll(async () => {
  const nobody = ollamaAddress(`:${await getPort()}`).url;
  locator = new OllamaLocator({ ...process.env, OLLAMA_HOST: undefined }, nobody, () => {});
  url = (await locator.find(never)).endpoint.url;
  source = openModels({
    config,
    env: { HF_ENDPOINT: process.env.HF_ENDPOINT, OLLAMA_HOST: url },
    pull: true,
    ...NAMED,
  });
  models = await source.ready(never);
}, FIRST_DOWNLOAD_MS);

afterAll(() => Promise.all([source?.close(), locator?.close()]));

async function expectFoodNearerThanRain({ embedder }: Models): Promise<void> {
  const { vectors } = await embedder.embed(
    [
      { text: "Who gave me something to eat?", purpose: "question" },
      { text: "Bo handed me food", purpose: "memory" },
      { text: "It rained on the pond", purpose: "memory" },
    ],
    never,
  );
  const [, food = 0, rain = 0] = vectors.map((vector) =>
    vector.reduce((sum, x, i) => sum + x * (vectors[0]?.[i] ?? 0), 0),
  );
  expect(vectors[0]).toHaveLength(384);
  expect(food).toBeGreaterThan(rain + 0.2);
}

it("gets an answer that fits the schema from a pinned model", async () => {
  const answer = await models.generator.generate(asked, never);
  expect(answer.text.trim()).toMatch(PLAN);
  expect(Math.min(answer.tokensIn, answer.tokensOut, answer.spent.output)).toBeGreaterThan(0);
  expect(models.generator.pin).toMatchObject({ name: NAMED.model, quantization: "Q8_0" });
  expect(await models.processor()).toMatch(/CPU|GPU/);
  expect(await models.sideBySide()).toBe(false);
});

const CAPITALS = ["a small blue teapot", "Paris", "Paris hats for sale"].map((words) => JSON.stringify(words));
const capital = {
  ...question,
  raw: true,
  prompt: 'Capital of Italy:\n"Rome"\nCapital of France:\n',
  endings: CAPITALS,
};

it("chooses by the model's own probabilities, and scores exactly an ending that it would never write", async () => {
  const score = (_: string, endings: readonly string[], lead?: number): ReturnType<Models["generator"]["score"]> =>
    models.generator.score({ ...capital, endings, lead }, never);
  const unlikely = { probability: expect.closeTo(0, 2), exact: true };
  expect(await draw(score, "", CAPITALS, { temperature: 0, seed: 1, exactly: 3 })).toEqual({
    index: 1,
    chances: [unlikely, { probability: expect.closeTo(1, 2), exact: true }, unlikely],
  });
});

it("says that an answer stopped at its limit", async () => {
  expect(await models.generator.generate({ ...asked, limit: 2 }, never)).toMatchObject({ stop: "length" });
});

it("refuses a prompt that is too long instead of cutting it", async () => {
  const long = { ...asked, prompt: "and then ".repeat(2000) };
  expect((await failureOf(models.generator.generate(long, never))).failure).toBe("prompt too long");
});

it("calls a schema that the server cannot use a bad request", async () => {
  const impossible = { ...asked, schema: { type: "nonsense" } };
  expect((await failureOf(models.generator.generate(impossible, never))).failure).toBe("bad request");
});

it("embeds texts so that meaning is near", () => expectFoodNearerThanRain(models));

it("does both through the OpenAI-compatible routes", async () => {
  const env = { FIRSTLIGHT_GENERATE_URL: url, FIRSTLIGHT_EMBED_URL: url };
  const compatible = await (await open({ env, ...NAMED })).ready(never);
  await expectFoodNearerThanRain(compatible);
  expect((await compatible.generator.generate(asked, never)).text.trim()).toMatch(PLAN);
  expect(await compatible.generator.score(capital, never)).toMatchObject({ reply: expect.toBeOneOf(CAPITALS) });
});

it("fails a call whose model is taken away, and retries it from the page and from bull-board", async () => {
  const site = await openSite("embedded");
  // An answer that is cut short gets its row like any other, and takes a moment.
  site.configure("profiles.json", { detailed: { limit: 2 } });
  const model = "taken-away:latest";
  const ollama = (method: string, route: string, body: object): Promise<Response> =>
    fetch(`${url}/api/${route}`, { method, body: JSON.stringify(body) });
  const give = (): Promise<Response> => ollama("POST", "copy", { source: NAMED.model, destination: model });
  const takeAway = (): Promise<Response> => ollama("DELETE", "delete", { model });
  const page = await site.closer.adopt(await launchBrowser()).newPage();
  await give();
  site.closer.defer(takeAway);
  const flags = `--profile detailed --villagers 1 --pace 20 --no-speech --no-reflection --port 0 --model ${model} --embed-model ${NAMED.embedModel}`;
  const run = await startPageRun(["run", "--data", site.data, "--config", site.config, ...flags.split(" ")], {
    OLLAMA_HOST: url,
  });
  site.closer.defer(run.stop);

  const retries = {
    page: async (request: number) => {
      await page.goto(`${run.address}/#/queue`);
      await page.getByRole("button", { name: `Retry request ${request}`, exact: true }).click();
    },
    board: async () => {
      await page.goto(`${run.address}/board`);
      const queue = await page.locator('a[href*="/queue/firstlight"]').first().getAttribute("href");
      await page.goto(`${run.address}${queue?.split("?")[0]}?status=failed`);
      await page.getByRole("button", { name: /retry all/i }).click();
      await page.getByRole("button", { name: "Confirm" }).click();
    },
  };
  for (const retry of Object.values(retries)) {
    await expect.poll(() => run.api("now")).toMatchObject({ model });
    await takeAway();
    await run.api("controls", { paused: false });
    const { request, failure } = await vi.waitUntil(async () => (await run.api<Failures>("failures"))[0], 60_000);
    expect(failure).toBe("model missing");
    await run.api("controls", { paused: true });
    await give();
    await retry(request);
    await expect
      .poll(async () => (await run.api<Queue>("queue")).recovered)
      .toContainEqual(expect.objectContaining({ request }));
  }
});

it("gives an Ollama that lacks a model the GGUF that this machine has", async () => {
  const env = { ...process.env, OLLAMA_HOST: undefined };
  const empty = new OllamaLocator({ ...env, OLLAMA_MODELS: scratch() }, await deadEnd(), () => {});
  onTestFinished(() => empty.close());
  const OLLAMA_HOST = (await empty.find(never)).endpoint.url;
  const { generator } = await (await open({ env: { ...env, OLLAMA_HOST }, pull: true, ...NAMED })).ready(never);
  expect(generator.pin).toMatchObject({ name: NAMED.model, quantization: "Q8_0" });
});

it("runs an embedder that the built-in engine knows for the same weights", async () => {
  const env = { ...process.env, FIRSTLIGHT_CACHE: cacheDirectory(process.env) };
  const { embedder } = await (await open({ env, engine: "builtin", ...NAMED })).ready(never);
  expect(embedder.otherDigests).toContain(models.embedder.pin.digest);
});

it("starts a server of its own without a word once the models are there, and stops it", async () => {
  const events: unknown[] = [];
  const env = { ...process.env, OLLAMA_HOST: undefined, FIRSTLIGHT_CACHE: cacheDirectory(process.env) };
  const own = await open({ env, progress: (event) => events.push(event), ...NAMED });
  const { generator } = await own.ready(never);
  expect([generator.pin, events]).toEqual([models.generator.pin, []]);
  await own.close();
  expect((await failureOf(generator.generate(asked, never))).failure).toBe("unreachable");
});
