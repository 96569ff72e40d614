import { hash } from "node:crypto";
import { expect, it, vi } from "vitest";
import { config, EMBEDDER, failureOf, GENERATOR, never, open, serve, standIn } from "./rig.js";

const SMOL = "smollm2-360m-instruct:q8_0";
const WEIGHTS = "w".repeat(200_000);

interface Store {
  url: string;
  names: string[];
  pulls: string[];
  creates: { model: string; quantize?: string; files: Record<string, string> }[];
  blobs: Set<string>;
}

/** An Ollama that can be given models, with a registry that holds `registry`. */
async function store(names: string[], registry: string[] = []): Promise<Store> {
  const state: Omit<Store, "url"> = { names, pulls: [], creates: [], blobs: new Set() };
  const url = await serve(({ url = "", method }, response, body) => {
    if (url === "/api/version") return { version: "1" };
    if (url === "/api/tags") return { models: names.map((name) => ({ name, digest: hash("sha256", name) })) };
    if (url.startsWith("/api/blobs/")) {
      if (method === "POST") state.blobs.add(`sha256:${hash("sha256", body)}`);
      return response.writeHead(state.blobs.has(url.slice("/api/blobs/".length)) ? 200 : 404).end();
    }
    const request = JSON.parse(body.toString());
    if (url === "/api/create") {
      state.creates.push(request);
      names.push(request.model);
      return { status: "success" };
    }
    state.pulls.push(request.name);
    if (!registry.includes(request.name)) return { error: "pull model manifest: no such host" };
    names.push(request.name);
    return response.end('{"digest":"a","completed":5,"total":9}\n{"status":"success"}\n');
  });
  return { url, ...state };
}

/** A hub that serves SmolLM2-360M alone. */
async function hub(weights = WEIGHTS): Promise<{ url: string; asked: string[] }> {
  const asked: string[] = [];
  const paths = config.generate.choices.find(({ name }) => name === SMOL)?.import?.files ?? [];
  const big = { size: WEIGHTS.length, lfs: { oid: hash("sha256", WEIGHTS) } };
  const url = await serve(({ url = "" }, response) => {
    asked.push(url);
    if (!url.includes("SmolLM2-360M")) return response.writeHead(403).end();
    if (url.includes("/tree/")) return paths.map((path) => ({ path, size: 2, ...(path.endsWith("tensors") && big) }));
    return response.end(url.endsWith("tensors") ? weights : "{}");
  });
  return { url, asked };
}

it("uses a later choice that is installed before it downloads an earlier one, and reports nothing", async () => {
  const [ollama, progress] = [await store([SMOL, EMBEDDER], [GENERATOR]), vi.fn()];
  const source = await open({ env: { OLLAMA_HOST: ollama.url }, pull: true, progress });
  expect((await source.ready(never)).generator.pin.name).toBe(SMOL);
  expect([ollama.pulls, progress.mock.calls]).toEqual([[], []]);
});

it("matches a name with no tag to latest, and still gives it its prefixes", async () => {
  const server = await standIn({ models: ["Mine:latest", "nomic-embed-text:latest"] });
  const source = await open({ env: { OLLAMA_HOST: server.url }, model: "mine", embedModel: "nomic-embed-text" });
  const { generator, embedder } = await source.ready(never);
  await embedder.embed([{ text: "Hi", purpose: "question" }], never);
  expect([generator.pin.name, server.embedded]).toEqual(["Mine:latest", [["search_query: hi"]]]);
});

it("fetches nothing to another's server after a no, asks once, and shows sizes and what would do", async () => {
  const [ollama, confirm] = [await store(["llama3:8b", "mxbai-embed-large:latest"]), vi.fn(async () => false)];
  const source = await open({ env: { OLLAMA_HOST: ollama.url }, confirm });
  await failureOf(source.ready(never));
  const { message } = await failureOf(source.ready(never));
  expect(message).toMatch(/^model missing: .*398 MB.*274 MB.*--pull.*--model .*\(llama3:8b\).*--embed-model .*mxbai/);
  expect([confirm.mock.calls.length, ollama.pulls]).toEqual([1, []]);
});

it("pulls both models after one yes, with progress in bytes", async () => {
  const [ollama, confirm, progress] = [await store([], [GENERATOR, EMBEDDER]), vi.fn(async () => true), vi.fn()];
  await (await open({ env: { OLLAMA_HOST: ollama.url }, confirm, progress })).ready(never);
  expect([confirm.mock.calls.length, ollama.pulls]).toEqual([1, [GENERATOR, EMBEDDER]]);
  expect(progress).toHaveBeenCalledWith({ task: `downloading ${GENERATOR}`, done: 5, total: 9 });
});

it("can be closed while its question is unanswered", async () => {
  const confirm = vi.fn(() => new Promise<boolean>(() => {}));
  const source = await open({ env: { OLLAMA_HOST: (await store([])).url }, confirm });
  const attempt = failureOf(source.ready(never));
  await vi.waitFor(() => expect(confirm).toHaveBeenCalled());
  await source.close();
  await attempt;
});

it("falls through the registry and a refused repository to the first import that works", async () => {
  const ollama = await store([EMBEDDER]);
  const source = await open({ env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: (await hub()).url }, pull: true });
  expect((await source.ready(never)).generator.pin.name).toBe(SMOL);
  const files = { "model.safetensors": `sha256:${hash("sha256", WEIGHTS)}` };
  expect(ollama.creates).toMatchObject([{ model: SMOL, quantize: "q8_0", files }]);
});

it("imports another quantization of a listed model, without downloading weights that Ollama holds", async () => {
  const [ollama, mirror] = [await store([SMOL, EMBEDDER]), await hub()];
  ollama.blobs.add(`sha256:${hash("sha256", WEIGHTS)}`);
  const model = "smollm2-360m-instruct:q4_K_M";
  await (await open({ env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: mirror.url }, pull: true, model })).ready(never);
  expect(ollama.creates).toMatchObject([{ model, quantize: "q4_k_m" }]);
  expect(mirror.asked.join()).not.toContain("safetensors");
});

it.each([
  ["damaged", "x".repeat(WEIGHTS.length), "wrong sha256"],
  ["short", "www", "3 of its 200000 bytes"],
])("creates no model from %s weights", async (_, weights, reason) => {
  const ollama = await store([EMBEDDER]);
  const env = { OLLAMA_HOST: ollama.url, HF_ENDPOINT: (await hub(weights)).url };
  expect((await failureOf((await open({ env, pull: true, model: SMOL })).ready(never))).message).toContain(reason);
  expect(ollama.creates).toEqual([]);
});

it("never swaps a named model, tries its download once, and sees it when it is installed by hand", async () => {
  const ollama = await store([GENERATOR, EMBEDDER]);
  const source = await open({ env: { OLLAMA_HOST: ollama.url }, pull: true, model: "rare:1b" });
  await failureOf(source.ready(never));
  expect((await failureOf(source.ready(never))).message).toMatch(/^model missing: .*rare:1b.*no such host/);
  expect(ollama.pulls).toEqual(["rare:1b"]);
  ollama.names.push("rare:1b");
  expect((await source.ready(never)).generator.pin.name).toBe("rare:1b");
});
