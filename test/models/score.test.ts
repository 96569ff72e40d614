import { describe, expect, it } from "vitest";
import type { Generator, Scoring } from "../../src/models/model.js";
import { boundOf } from "../../src/models/ollama/score.js";
import type { StandIn, StandInOptions } from "../support/stand-in.js";
import { EMBEDDER, GENERATOR, never, open, question, standIn } from "./rig.js";

const ACTS = ["Ada thanks Bo.", "Ada thanks Cy.", "Ada sits down."];
const scoring: Scoring = { ...question, raw: true, temperature: 1, endings: ACTS.map((act) => JSON.stringify(act)) };

async function served(variable: string, options: StandInOptions): Promise<StandIn & Pick<Generator, "score">> {
  const server = await standIn(options);
  const env = { OLLAMA_HOST: server.url, [variable]: server.url };
  const { generator } = await (await open({ env, model: GENERATOR, embedModel: EMBEDDER })).ready(never);
  return { ...server, score: generator.score };
}

describe("Ollama's scoring", () => {
  const bound = (probability: number, exact: boolean): object => ({
    logProb: expect.closeTo(Math.log(probability), 9),
    exact,
  });

  it("is exact for the ending that was written, and bounds each other where it parts from that", async () => {
    const odds = { Bo: 0.5, Cy: 0.2, sits: 0.3 };
    const { score, generated, forced } = await served("OLLAMA_HOST", { answer: () => ({ odds }) });
    expect(await score(scoring, never)).toMatchObject({
      bounds: [bound(0.5, true), bound(0.2, false), bound(0.3, false)],
    });
    expect(await score({ ...scoring, lead: 2 }, never)).toMatchObject({
      bounds: [bound(0.7, false), bound(0.7, false), bound(0.3, true)],
    });
    const sent = { raw: "Well?", logprobs: true, top_logprobs: 20, options: { temperature: 0 } };
    expect([generated, forced]).toMatchObject([[{ ...sent, choices: ACTS }], [{ ...sent, choices: [ACTS[2]] }]]);
  });

  it("takes a token that is not among the likeliest to be no likelier than the last of them", () => {
    const top_logprobs = [
      { token: "a", logprob: -1 },
      { token: "b", logprob: -4 },
    ];
    expect(boundOf("z", [{ token: "a", logprob: -1, top_logprobs }])).toEqual({ logProb: -4, exact: false });
  });

  it("gives the reply of an Ollama that has no probabilities", async () => {
    const { score } = await served("OLLAMA_HOST", { logprobs: false, answer: () => ({ choose: "Cy" }) });
    expect(await score(scoring, never)).toMatchObject({ reply: scoring.endings[1] });
  });
});

describe("an OpenAI-compatible server's scoring", () => {
  it("is one chat call, held to the endings by an object schema", async () => {
    const { score, generated } = await served("FIRSTLIGHT_GENERATE_URL", { answer: () => ({ choose: "Cy" }) });
    expect(await score(scoring, never)).toMatchObject({ reply: scoring.endings[1] });
    expect(generated).toMatchObject([
      { prompt: "Well?", choices: ACTS, format: { type: "object" }, options: { temperature: 1, seed: 7 } },
    ]);
  });
});

it.each([
  ["OLLAMA_HOST", '"Ada flies."'],
  ["OLLAMA_HOST", '"Ada thanks'],
  ["FIRSTLIGHT_GENERATE_URL", '{"answer":"Ada flies."}'],
  ["FIRSTLIGHT_GENERATE_URL", "Ada thanks Bo."],
])("a server at %s that strays to %j has its reply handed back as it came", async (variable, reply) => {
  const { score } = await served(variable, { answer: () => reply });
  expect(await score(scoring, never)).toMatchObject({ reply });
});
