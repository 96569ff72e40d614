import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { type Chosen, firstAvailable } from "../../src/models/builtin/weights.js";
import { choiceNamed } from "../../src/models/choices.js";
import type { Environment, Report } from "../../src/models/model.js";
import { RecentFailures } from "../../src/models/weights/recent-failures.js";
import {
  COMMIT,
  config,
  deadEnd,
  failureOf,
  type Handler,
  hub,
  never,
  SMOL,
  SMOL_GGUF,
  SMOL_SAFETENSORS,
  scratch,
  serve,
  WEIGHTS,
} from "./rig.js";

const SHA256 = hash("sha256", WEIGHTS);
const TINY = "smollm2-135m-instruct:q8_0";

/** What one start of the built-in engine would load: the named model, or else the first of the shipped ones. */
function weightsFor(
  name: string | undefined,
  env: Environment,
  report: Report = () => {},
  signal = never,
): Promise<Chosen> {
  const choices = name ? [choiceNamed(name, config.generate.choices)] : config.generate.choices;
  return firstAvailable("generate", choices, new RecentFailures(report), { env, report, signal });
}

const cacheWith = (url: string): { FIRSTLIGHT_CACHE: string; HF_ENDPOINT: string } => ({
  FIRSTLIGHT_CACHE: scratch(),
  HF_ENDPOINT: url,
});

/** A model's files, as Ollama lays them out in its store. */
function storeFiles(name: string, sha256: string, bytes: string): Record<string, string> {
  const layers = [{ mediaType: "application/vnd.ollama.image.model", digest: `sha256:${sha256}`, size: bytes.length }];
  return {
    [`manifests/registry.ollama.ai/library/${name.replace(":", "/")}`]: JSON.stringify({ layers }),
    [`blobs/sha256-${sha256}`]: bytes,
  };
}

function write(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
}

/** Sends the first half of the weights, and hangs up. */
const breakOff: Handler = (request, response) => {
  response
    .writeHead(200, { "content-length": WEIGHTS.length })
    .write(WEIGHTS.slice(0, 100_000), () => request.socket.end());
  return response;
};

describe("a ready-made GGUF", () => {
  it("is downloaded by commit with progress, and a warm start needs no hub and says nothing", async () => {
    const [mirror, report] = [await hub(SMOL_GGUF), vi.fn()];
    const env = cacheWith(mirror.url);
    const got = await weightsFor(SMOL, env, report);
    expect([readFileSync(got.path, "utf8") === WEIGHTS, got.sha256]).toEqual([true, SHA256]);
    expect(mirror.asked.at(-1)?.url).toContain(`/resolve/${COMMIT}/SmolLM2-360M-Instruct-Q8_0.gguf`);
    expect(report).toHaveBeenLastCalledWith(expect.objectContaining({ done: WEIGHTS.length, total: WEIGHTS.length }));

    const [asked, warm] = [mirror.asked.length, vi.fn()];
    expect(await weightsFor(SMOL, env, warm)).toEqual(got);
    expect([mirror.asked.length, warm.mock.calls]).toEqual([asked, []]);
  });

  it("is taken from the revision that the config pins", async () => {
    const [mirror, revision] = [await hub({ "a/b": { "x.gguf": WEIGHTS } }), "a".repeat(40)];
    const choices = [{ name: "x:y", gguf: { repo: "a/b", file: "x.gguf", revision } }];
    await firstAvailable("generate", choices, new RecentFailures(), {
      env: cacheWith(mirror.url),
      report: () => {},
      signal: never,
    });
    expect(mirror.asked.map(({ url }) => url.includes(revision))).toEqual([true, true]);
  });

  it("goes on from where a broken connection stopped", async () => {
    const mirror = await hub(SMOL_GGUF, vi.fn<Handler>().mockImplementationOnce(breakOff));
    expect((await weightsFor(SMOL, cacheWith(mirror.url))).sha256).toBe(SHA256);
    expect(mirror.asked.at(-1)?.range).toMatch(/^bytes=[1-9]\d*-$/);
  });

  it.each([
    ["skips ahead", undefined],
    ["sends it all again", ((_, response) => response.end(WEIGHTS)) as Handler],
  ])("goes on from where an earlier run was stopped, when the server %s", async (_, later) => {
    const stop = new AbortController();
    const stalls = await hub(SMOL_GGUF, (_, response) => response.write(WEIGHTS.slice(0, 1000)) && response);
    const env = cacheWith(stalls.url);
    await expect(weightsFor(SMOL, env, () => stop.abort("enough"), stop.signal)).rejects.toBe("enough");
    const mirror = await hub(SMOL_GGUF, later);
    expect((await weightsFor(SMOL, { ...env, HF_ENDPOINT: mirror.url })).sha256).toBe(SHA256);
    expect(mirror.asked.filter(({ range }) => range === "bytes=1000-")).toHaveLength(1);
  });

  it.each([
    ["damaged", "x".repeat(WEIGHTS.length)],
    ["too long", `${WEIGHTS}x`],
  ])("is thrown away if it is %s, and no safetensors are fetched in its place", async (_, bytes) => {
    const mirror = await hub({ ...SMOL_GGUF, ...SMOL_SAFETENSORS }, (_, response) => response.end(bytes));
    const env = cacheWith(mirror.url);
    expect((await failureOf(weightsFor(SMOL, env))).message).toMatch(/^model missing: .*wrong sha256/);
    expect(readdirSync(env.FIRSTLIGHT_CACHE, { recursive: true }).join()).not.toContain(".gguf");
    expect(JSON.stringify(mirror.asked)).not.toContain("HuggingFaceTB");
  });

  it("can be downloaded by two processes at once", async () => {
    const env = cacheWith((await hub(SMOL_GGUF)).url);
    const [one, other] = await Promise.all([weightsFor(SMOL, env), weightsFor(SMOL, env)]);
    expect([one, hash("sha256", readFileSync(one.path))]).toEqual([other, SHA256]);
  });

  it("is asked for with HF_TOKEN, which the host that the hub redirects to never sees", async () => {
    const seen = vi.fn();
    const storage = await serve((request, response) => seen(request.headers.authorization) ?? response.end(WEIGHTS));
    const mirror = await hub(SMOL_GGUF, (_, response) => response.writeHead(302, { location: storage }).end());
    await weightsFor(SMOL, { ...cacheWith(mirror.url), HF_TOKEN: "hf_test\n" });
    expect(new Set(mirror.asked.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer hf_test"]));
    expect(seen.mock.calls).toEqual([[undefined]]);
  });
});

describe("a model that Ollama holds", () => {
  it.each([
    ["our own store", "cache/models", SMOL],
    ["the user's store", "home/.ollama/models", "llama3.2:3b"],
  ])("is used from %s as it is", async (_, store, name) => {
    const root = scratch();
    write(join(root, store), storeFiles(name, SHA256, WEIGHTS));
    const env = { FIRSTLIGHT_CACHE: join(root, "cache"), HOME: join(root, "home"), HF_ENDPOINT: await deadEnd() };
    expect(await weightsFor(name, env)).toMatchObject({
      path: join(root, store, "blobs", `sha256-${SHA256}`),
      sha256: SHA256,
    });
  });

  it("does not displace a better one that can be downloaded, and stands in when none can", async () => {
    const env = cacheWith(await deadEnd());
    write(join(env.FIRSTLIGHT_CACHE, "models"), storeFiles(TINY, SHA256, WEIGHTS));
    const report = vi.fn();
    expect((await weightsFor(undefined, env, report)).choice.name).toBe(TINY);
    expect(report).toHaveBeenCalledWith({ task: expect.stringContaining(`${SMOL} cannot be had`) });
    expect((await weightsFor(undefined, { ...env, HF_ENDPOINT: (await hub(SMOL_GGUF)).url })).choice.name).toBe(SMOL);
  });
});

describe.skipIf(process.platform === "win32")("safetensors", () => {
  const converted = { ...storeFiles(SMOL, hash("sha256", "GGUF"), "GGUF"), "blobs/safetensors": "left over" };
  const OLLAMA = `#!${process.execPath}
  const fs = require("fs"), { dirname, join } = require("path");
  require("http").createServer((request, response) => request.resume().on("end", () => {
    if (request.url === "/api/create") for (const [path, text] of Object.entries(${JSON.stringify(converted)})) {
      fs.mkdirSync(dirname(join(process.env.OLLAMA_MODELS, path)), { recursive: true });
      fs.writeFileSync(join(process.env.OLLAMA_MODELS, path), text);
    }
    response.writeHead(request.method === "HEAD" ? 404 : 200).end('{"version":"0.24.0","models":[],"status":"success"}');
  })).listen(process.env.OLLAMA_HOST.split(":")[1], "127.0.0.1");`;

  it("are converted by our own Ollama where no GGUF is offered, and are not kept", async () => {
    const env = cacheWith((await hub(SMOL_SAFETENSORS)).url);
    write(env.FIRSTLIGHT_CACHE, { "ollama/bin/ollama": OLLAMA });
    expect(readFileSync((await weightsFor(SMOL, env)).path, "utf8")).toBe("GGUF");
    expect(readdirSync(env.FIRSTLIGHT_CACHE, { recursive: true }).join()).not.toContain("safetensors");
  });

  it("are not downloaded when nothing could convert them", async () => {
    const mirror = await hub(SMOL_SAFETENSORS);
    expect((await failureOf(weightsFor(SMOL, cacheWith(mirror.url)))).message).toContain("micromamba");
    expect(JSON.stringify(mirror.asked)).not.toContain("resolve");
  });
});

describe("a file that the user names", () => {
  it("is hashed once, and again when it changes", async () => {
    const [env, path, report] = [cacheWith(await deadEnd()), join(scratch(), "my model.gguf"), vi.fn()];
    writeFileSync(path, "GGUF one");
    await weightsFor(path, env, report);
    expect([(await weightsFor(path, env, report)).sha256, report.mock.calls.length]).toEqual([
      hash("sha256", "GGUF one"),
      1,
    ]);
    writeFileSync(path, "GGUF two");
    utimesSync(path, 1, 1);
    expect((await weightsFor(path, env)).sha256).toBe(hash("sha256", "GGUF two"));
  });

  it("is named when it is not there", async () => {
    const failure = await failureOf(weightsFor(join(scratch(), "gone.gguf"), cacheWith(await deadEnd())));
    expect(failure.message).toMatch(/^model missing: there is no file .*gone\.gguf/);
  });
});
