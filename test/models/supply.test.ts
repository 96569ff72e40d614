import { hash } from "node:crypto";
import { expect, it, vi } from "vitest";
import {
  EMBEDDER,
  failureOf,
  GENERATOR,
  hub,
  NOMIC,
  never,
  open,
  SMOL,
  SMOL_GGUF,
  SMOL_SAFETENSORS,
  serve,
  standIn,
  WEIGHTS,
} from "./rig.js";

interface Store {
  url: string;
  names: string[];
  pulls: string[];
  creates: { model: string; quantize?: string; files: Record<string, string> }[];
  blobs: Set<string>;
}

/** An Ollama that can be given models, with a registry that holds `registry`. */
async function store(names: string[], registry: string[] = [], version = "0.24.0"): Promise<Store> {
  const state: Omit<Store, "url"> = { names, pulls: [], creates: [], blobs: new Set() };
  const url = await serve(({ url = "", method }, response, body) => {
    if (url === "/api/version") return { version };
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
  expect(message).toMatch(/^model missing: .*999 MB.*46 MB.*--pull.*--model .*\(llama3:8b\).*--embed-model .*mxbai/);
  expect([confirm.mock.calls.length, ollama.pulls]).toEqual([1, []]);
});

it("pulls both models after one yes, with progress in bytes", async () => {
  const [ollama, confirm, progress] = [await store([], ["llama3:8b", NOMIC]), vi.fn(async () => true), vi.fn()];
  await (await open({ env: { OLLAMA_HOST: ollama.url }, model: "llama3:8b", confirm, progress })).ready(never);
  expect([confirm.mock.calls.length, ollama.pulls]).toEqual([1, ["llama3:8b", NOMIC]]);
  expect(progress).toHaveBeenCalledWith({ task: "downloading llama3:8b", done: 5, total: 9 });
});

it("can be closed while its question is unanswered", async () => {
  const confirm = vi.fn(() => new Promise<boolean>(() => {}));
  const source = await open({ env: { OLLAMA_HOST: (await store([])).url }, confirm });
  const attempt = failureOf(source.ready(never));
  await vi.waitFor(() => expect(confirm).toHaveBeenCalled());
  await source.close();
  await attempt;
});

it("falls through refused repositories to the first import that works", async () => {
  const ollama = await store([EMBEDDER]);
  const source = await open({
    env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: (await hub(SMOL_SAFETENSORS)).url },
    pull: true,
  });
  expect((await source.ready(never)).generator.pin.name).toBe(SMOL);
  const files = { "model.safetensors": `sha256:${hash("sha256", WEIGHTS)}` };
  expect(ollama.creates).toMatchObject([{ model: SMOL, quantize: "q8_0", files }]);
});

it("gives Ollama a ready-made GGUF where there is one, with nothing to convert", async () => {
  const [ollama, mirror] = [await store([EMBEDDER]), await hub({ ...SMOL_GGUF, ...SMOL_SAFETENSORS })];
  await (await open({ env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: mirror.url }, pull: true, model: SMOL })).ready(
    never,
  );
  const digest = `sha256:${hash("sha256", WEIGHTS)}`;
  expect(ollama.creates).toEqual([expect.objectContaining({ model: SMOL, files: { "model.gguf": digest } })]);
  expect([[...ollama.blobs], ollama.creates[0]?.quantize]).toEqual([[digest], undefined]);
});

it("downloads no safetensors for a release that cannot convert them, unless our own Ollama can", async () => {
  const [ollama, mirror] = [await store([EMBEDDER], [], "0.34.0"), await hub(SMOL_SAFETENSORS)];
  const source = await open({ env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: mirror.url }, pull: true, model: SMOL });
  expect((await failureOf(source.ready(never))).message).toContain("needs Ollama 0.24");
  expect([ollama.creates, JSON.stringify(mirror.asked).includes("resolve")]).toEqual([[], false]);
});

it("refuses a GGUF file as a model's name", async () => {
  const source = await open({ env: { OLLAMA_HOST: (await store([EMBEDDER])).url }, model: "mine.gguf" });
  expect((await failureOf(source.ready(never))).message).toContain("--engine builtin");
});

it("imports another quantization of a listed model, without downloading weights that Ollama holds", async () => {
  const [ollama, mirror] = [await store([SMOL, EMBEDDER]), await hub(SMOL_SAFETENSORS)];
  ollama.blobs.add(`sha256:${hash("sha256", WEIGHTS)}`);
  const model = "smollm2-360m-instruct:q4_K_M";
  await (await open({ env: { OLLAMA_HOST: ollama.url, HF_ENDPOINT: mirror.url }, pull: true, model })).ready(never);
  expect(ollama.creates).toMatchObject([{ model, quantize: "q4_k_m" }]);
  expect(JSON.stringify(mirror.asked)).not.toContain("safetensors");
});

it.each([
  ["damaged", "x".repeat(WEIGHTS.length), "wrong sha256"],
  ["short", "www", "3 of its 200000 bytes"],
])("creates no model from %s weights", async (_, weights, reason) => {
  const ollama = await store([EMBEDDER]);
  const env = {
    OLLAMA_HOST: ollama.url,
    HF_ENDPOINT: (await hub(SMOL_SAFETENSORS, (_, response) => response.end(weights))).url,
  };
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
