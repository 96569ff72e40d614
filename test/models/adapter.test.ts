import { describe, expect, it } from "vitest";
import { draw } from "../../src/mind/draw.js";
import { digestOf } from "../support/stand-in.js";
import { config, EMBEDDER, GENERATOR, never, open, question, serve, standIn } from "./rig.js";

const ADAPTER = new URL("../../adapters/smollm2-1.7b-instruct.gguf", import.meta.url).pathname;
const choices = config.generate.choices.slice(0, 1).map((choice) => ({ ...choice, adapter: ADAPTER }));

/** What may follow each text. " Cyril" takes two tokens. */
const NEXT = {
  "One, two,": { " three": 0.9 },
  "So Ada": { " thanks": 0.3, " sits": 0.1, " flies": 0.6 },
  "So Ada thanks": { " Bo": 0.1, " Cy": 0.4, " nobody": 0.001 },
  "So Ada thanks Bo": { ",": 0.1, ".": 0.9 },
  "So Ada thanks Cyril": { ",": 0.9, ".": 0.1 },
};

async function generatorOn(host, choosingContext = 1024) {
  const notices = [];
  const source = await open({
    config: { ...config, generate: { choices } },
    env: { OLLAMA_HOST: host },
    choosingContext,
    progress: ({ task }) => notices.push(task),
  });
  return { notices, ...(await source.ready(never)) };
}

async function adaptingOllama() {
  const [created, asked] = [[], []];
  const url = await serve(({ url }, _response, bytes) => {
    if (url === "/api/version") return { version: "0.24.0" };
    if (url === "/api/tags") return { models: [GENERATOR, EMBEDDER].map((name) => ({ name, digest: digestOf(name) })) };
    if (url.startsWith("/api/blobs/")) return {};
    const body = JSON.parse(String(bytes) || "{}");
    if (url === "/api/embed") return { embeddings: [[1, 0]] };
    if (url === "/api/create") return created.push(body) && { status: "success" };
    asked.push(body);
    const top_logprobs = Object.entries(NEXT[body.prompt] ?? {}).map(([token, p]) => ({ token, logprob: Math.log(p) }));
    const logprobs = top_logprobs.slice(0, 1).map((first) => ({ ...first, top_logprobs }));
    return { response: "", message: { content: "" }, done: true, logprobs };
  });
  return { url, created, asked };
}

describe("the adapter on Ollama", () => {
  it("is put over the same weights, and answers raw text only", async () => {
    const { url, created, asked } = await adaptingOllama();
    const { generator } = await generatorOn(url);
    expect(created).toMatchObject([{ from: GENERATOR }]);
    expect(Object.values(created[0].adapters)).toEqual([`sha256:${generator.adapter}`]);
    expect(generator.pin).toMatchObject({ name: GENERATOR, digest: digestOf(GENERATOR) });

    await generator.generate({ ...question, raw: true }, never);
    await generator.generate(question, never);
    expect(asked.slice(-2).map(({ model }) => model)).toEqual([created[0].model, GENERATOR]);
  });

  it("is asked only where the options part and for the verdict, and weighs a word among those on offer", async () => {
    const { url, asked } = await adaptingOllama();
    const { generator } = await generatorOn(url);
    asked.length = 0;
    let last: unknown;
    const score = async (prompt, endings, lead) => {
      last = await generator.score({ ...question, raw: true, prompt, endings, lead }, never);
      return last;
    };
    const endings = [" thanks Bo,", " thanks Cyril,", " sits down,"];
    expect(await draw(score, "So Ada", endings, { temperature: 0, seed: 1 })).toMatchObject({ index: 1 });
    expect(asked.map(({ prompt }) => prompt)).toEqual([
      "So Ada",
      "So Ada thanks",
      "So Ada thanks Bo",
      "So Ada thanks Cyril",
    ]);
    expect(last.bounds.map(({ logProb }) => Math.exp(logProb))).toEqual(
      [0.75 * 0.2 * 0.1, 0.75 * 0.8 * 0.9, 0.25].map((probability) => expect.closeTo(probability, 9)),
    );
  });

  it("gives way to the plain weights on a server that cannot run it, which the user is told", async () => {
    const { generator, notices } = await generatorOn((await standIn()).url);
    expect(generator.adapter).toBeUndefined();
    expect(notices).toContainEqual(expect.stringMatching(/cannot run its adapter .*--engine builtin/));
  });
});
