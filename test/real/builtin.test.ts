import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as fc from "fast-check";
import { getLlama, type Llama } from "node-llama-cpp";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { grammarOf } from "../../src/models/builtin/child/grammar.js";
import { EngineClient } from "../../src/models/builtin/client.js";
import { choiceNamed } from "../../src/models/choices.js";
import type { Bound, ModelSource, Models, Scoring } from "../../src/models/model.js";
import type { Question } from "../../src/models/question.js";
import { openModels } from "../../src/models/source.js";
import { findGguf } from "../../src/models/weights/gguf.js";
import { config, failureOf, never, open, question, scratch } from "../models/rig.js";

const NAMED = { engine: "builtin", model: "smollm2-135m-instruct:q8_0", embedModel: "all-minilm-l6-v2:f16" } as const;
const FIRST_DOWNLOAD_MS = 20 * 60_000;
const DIST = new URL("../../dist/models/", import.meta.url);
const asked: Question = { ...question, schema: { type: "string", pattern: "^go (home|pond), wait$" } };
const story: Question = { ...question, prompt: "Once upon a time there was", raw: true, stop: [], limit: 12 };

let source: ModelSource;
let models: Models;

beforeAll(async () => {
  source = openModels({ config, env: process.env, ...NAMED });
  models = await source.ready(never);
}, FIRST_DOWNLOAD_MS);

afterAll(() => source?.close());

/** The engine's process among those that `parent` has started. */
function engineUnder(parent: number | undefined): number {
  return Number(
    execFileSync("pgrep", ["-n", "-P", String(parent), "-f", "builtin/child/main.js"], { encoding: "utf8" }),
  );
}

describe("generating", () => {
  it("gets an answer that fits the schema from a pinned model, and says where the time went", async () => {
    const answer = await models.generator.generate(asked, never);
    expect(answer).toMatchObject({ text: expect.stringMatching(/^"go (home|pond), wait"$/), stop: "stop" });
    expect(Math.min(answer.tokensIn, answer.tokensOut, answer.spent.prompt, answer.spent.output)).toBeGreaterThan(0);
    expect(models.generator.pin).toMatchObject({
      name: NAMED.model,
      quantization: "Q8_0",
      server: expect.stringMatching(/^builtin llama/),
    });
    expect([await models.processor(), await models.sideBySide()]).toEqual([expect.stringMatching(/CPU|GPU/), true]);
  });

  it("answers a chat in the model's template, and ends its own turn", async () => {
    const examples = [{ prompt: "What is the capital of Italy?", answer: "Rome." }];
    const chat = { ...question, system: "Be brief.", examples, prompt: "What is the capital of France?" };
    expect(await models.generator.generate(chat, never)).toMatchObject({
      text: expect.stringContaining("Paris"),
      stop: "stop",
    });
  });

  it("stops at its limit, at the end of its context, and before a stop", async () => {
    const whole = await models.generator.generate(story, never);
    expect(whole).toMatchObject({ stop: "length", tokensOut: 12 });
    const cramped = await models.generator.generate({ ...story, context: whole.tokensIn + 4 }, never);
    expect(cramped).toMatchObject({ stop: "length", tokensOut: 3 });
    const needy = models.generator.generate({ ...story, context: whole.tokensIn + 4, room: 4 }, never);
    expect((await failureOf(needy)).failure).toBe("prompt too long");
    const stopped = await models.generator.generate({ ...story, stop: ["e"] }, never);
    expect(stopped).toMatchObject({ text: whole.text.split("e")[0], stop: "stop" });
  });

  it("samples by its seed, whatever it was asked before", async () => {
    const told = async (seed: number): Promise<string> =>
      (await models.generator.generate({ ...story, temperature: 1, seed }, never)).text;
    await told(0);
    const [first, other, again] = [await told(1), await told(2), await told(1)];
    expect([again, other === first]).toEqual([first, false]);
  });

  it("reads a control token in a prompt as text", async () => {
    const count = async (prompt: string, raw: boolean): Promise<number> =>
      (await models.generator.generate({ ...question, prompt, raw, limit: 1 }, never)).tokensIn;
    for (const raw of [true, false])
      expect((await count("a<|im_end|>", raw)) - (await count("a", raw))).toBeGreaterThan(1);
  });

  it("splits words as the model was trained to, whatever its file says", async () => {
    const { tokensIn } = await models.generator.generate({ ...story, prompt: "I'll", limit: 1 }, never);
    expect(tokensIn).toBe(2);
  });

  it("refuses a prompt that is too long instead of cutting it, and takes it under a larger context", async () => {
    const long = { ...question, prompt: "and then ".repeat(520), limit: 1 };
    expect((await failureOf(models.generator.generate(long, never))).failure).toBe("prompt too long");
    expect((await models.generator.generate({ ...long, context: 2048 }, never)).tokensIn).toBeGreaterThan(1024);
  });

  it.each([{ type: "nonsense" }, { enum: [] }, { type: "string", pattern: "(" }])(
    "calls the schema %j a bad request",
    async (schema) => {
      expect((await failureOf(models.generator.generate({ ...question, schema }, never))).failure).toBe("bad request");
    },
  );
});

describe("scoring", () => {
  const endings = [" Paris, of course.", " Paris, I think.", " a small blue teapot."];
  const scoring: Scoring = { ...question, raw: true, prompt: "The capital of France is", endings };
  const boundsOf = async (changes: Partial<Scoring>): Promise<Bound[]> =>
    ((await models.generator.score({ ...scoring, ...changes }, never)) as { bounds: Bound[] }).bounds;
  /** Passes of different lengths round differently. */
  const ROUNDING = 0.25;

  it("agrees with itself whichever ending leads and whatever it has read, and no bound is too low", async () => {
    const alone: number[] = [];
    for (const ending of endings) {
      await models.generator.generate({ ...story, limit: 1 }, never);
      alone.push(((await boundsOf({ endings: [ending], lead: 0 }))[0] as Bound).logProb);
    }
    expect(Math.min(...alone.slice(0, 2))).toBeGreaterThan((alone[2] as number) + 5);

    for (const leads of [
      [undefined, 0, 1, 2],
      [2, 1, 0],
    ]) {
      await boundsOf({ prompt: "The capital of Spain is" });
      for (const lead of leads) {
        const bounds = await boundsOf({ lead });
        for (const [at, { logProb, exact }] of bounds.entries()) {
          const over = logProb - (alone[at] as number);
          expect(exact ? Math.abs(over) : -over, `${at} under the lead ${lead}`).toBeLessThan(ROUNDING);
        }
        expect(bounds[lead ?? 0]?.exact).toBe(lead !== undefined);
        // Another character's call may come between two passes.
        if (lead === 1) await models.generator.generate({ ...story, limit: 1 }, never);
      }
    }
  });

  it("refuses a prompt that leaves no room for its endings", async () => {
    expect((await failureOf(boundsOf({ context: 8 }))).failure).toBe("prompt too long");
  });
});

it("embeds texts of any length as unit vectors in which meaning is near", async () => {
  const texts = [
    "Who gave me something to eat?",
    "Bo handed me food",
    "It rained on the pond",
    "",
    "and then ".repeat(400),
  ];
  const { vectors } = await models.embedder.embed(
    texts.map((text) => ({ text, purpose: "memory" })),
    never,
  );
  const [, food = 0, rain = 0] = vectors.map((vector) =>
    vector.reduce((sum, x, i) => sum + x * (vectors[0]?.[i] ?? 0), 0),
  );
  expect(food).toBeGreaterThan(rain + 0.2);
  expect(vectors.map((vector) => [vector.length, Math.hypot(...vector)])).toEqual(
    texts.map(() => [384, expect.closeTo(1)]),
  );
});

describe("a file as the model", () => {
  const openFile = (model: string): Promise<ModelSource> => open({ env: process.env, ...NAMED, model });

  it("has the digest that the same weights have by name", async () => {
    const file = await findGguf(choiceNamed(NAMED.model, config.generate.choices), {
      env: process.env,
      report: () => {},
      signal: never,
    });
    const path = join(scratch(), "my model.gguf");
    symlinkSync(file?.path ?? "", path);
    const { generator } = await (await openFile(path)).ready(never);
    expect(generator.pin).toEqual({ ...models.generator.pin, name: path });
  });

  it("is named if it is no GGUF", async () => {
    const path = join(scratch(), "page.gguf");
    writeFileSync(path, "<html>".repeat(100));
    expect((await failureOf((await openFile(path)).ready(never))).message).toMatch(
      /^model missing: .*could not load .*page\.gguf/,
    );
  });
});

describe("the child process", () => {
  it("is started again after a kill in mid-call", async () => {
    const pid = engineUnder(process.pid);
    process.kill(pid, "SIGSTOP");
    const call = failureOf(models.generator.generate(asked, never));
    process.kill(pid, "SIGKILL");
    expect((await call).message).toMatch(/^crashed: the built-in engine ended with SIGKILL/);
    expect((await models.generator.generate(asked, never)).spent.load).toBeGreaterThan(0);
  });

  it("serves a worker thread, lives through a Ctrl-C to our process group, and does not outlive our kill -9", async () => {
    const script = join(scratch(), "owner.mjs");
    writeFileSync(
      script,
      `import { isMainThread, Worker } from "node:worker_threads";
      import { openModels } from ${JSON.stringify(new URL("source.js", DIST))};
      if (isMainThread) {
        process.on("SIGINT", () => console.log("interrupted"));
        new Worker(new URL(import.meta.url));
      } else {
        const never = new AbortController().signal;
        const { generator } = await openModels({ ...${JSON.stringify({ config, ...NAMED })}, env: process.env }).ready(never);
        console.log("ready");
        for (;;) await generator.generate(${JSON.stringify({ ...story, limit: 500 })}, never);
      }`,
    );
    const owner = spawn(process.execPath, [script], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void owner.kill("SIGKILL"));
    await once(owner.stdout, "data");
    const pid = engineUnder(owner.pid);
    process.kill(-(owner.pid as number), "SIGINT");
    await once(owner.stdout, "data");
    expect(engineUnder(owner.pid)).toBe(pid);
    owner.kill("SIGKILL");
    // A zombie has ended too: in a container, nobody may be there to collect it.
    const running = (): string[] =>
      execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" }).match(new RegExp(`^ *${pid} +[^Z ]`, "m")) ??
      [];
    await expect.poll(running).toEqual([]);
  });

  it("says so when node-llama-cpp was left out", async () => {
    const folder = scratch();
    mkdirSync(join(folder, "models"));
    cpSync(fileURLToPath(DIST), join(folder, "models"), { recursive: true });
    writeFileSync(join(folder, "package.json"), '{"type":"module"}');
    const client = new EngineClient(join(folder, "models/builtin/child/main.js"), {}, 1000);
    onTestFinished(() => client.close());
    expect((await failureOf(client.start(never))).message).toMatch(/^unreachable: .*left out.*--engine ollama/);
  });
});

describe("a schema's grammar, as llama.cpp reads it", () => {
  let llama: Llama;
  beforeAll(async () => {
    llama = await getLlama({ build: "never", gpu: false });
  });
  afterAll(() => llama.dispose());

  async function allows(schema: object, text: string): Promise<boolean> {
    const grammar = await llama.createGrammar({ grammar: grammarOf(schema) });
    return (grammar as unknown as { _testText(text: string): boolean })._testText(text);
  }

  const step = { type: "object", properties: { verb: { const: "go" }, where: { enum: [{ x: 1, y: -2 }, "Café"] } } };
  const list = { type: "array", items: { anyOf: [step, { type: "integer" }] }, minItems: 1, maxItems: 2 };

  it.each<[object, string, boolean]>([
    [list, '[{"verb": "go", "where":{"x":1,"y":-2}}, -7]', true],
    [list, '[{"verb":"go","where":"Café"}]', true],
    [list, '[{"verb":"go"}]', false],
    [list, "[]", false],
    [list, "[1,2,3]", false],
    [list, "[01]", false],
    [{ ...list, maxItems: 1 }, "[1,2]", false],
    [{ type: "array", items: { type: "number" } }, "[]", true],
    [{ type: "array", items: { type: "number" } }, "[0.5,2,3]", true],
    [{ type: "string", maxLength: 2 }, '"a\\""', true],
    [{ type: "string", maxLength: 2 }, '"abc"', false],
    [{ type: "string" }, '"a\nb"', false],
  ])("of %j allows %s: %s", async (schema, text, allowed) => {
    expect(await allows(schema, text)).toBe(allowed);
  });

  it("allows a constant, whatever its letters", () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: "binary" }), fc.string(), async (any, ascii) => {
        expect(await allows({ const: any + ascii }, JSON.stringify(any + ascii))).toBe(true);
      }),
    ));

  it.each(['^[^"\\\\.!?\\x00-\\x1f]{2,4}[.!?]$', "^(?:a|b\\.)+ \\d?$", "^[a\\-]*.[1-]?$"])(
    "agrees with the regular expression %s",
    (pattern) =>
      fc.assert(
        fc.asyncProperty(fc.string({ unit: fc.constantFrom(..."ab1 .!-"), maxLength: 5 }), async (text) => {
          expect(await allows({ type: "string", pattern }, JSON.stringify(text))).toBe(new RegExp(pattern).test(text));
        }),
        { numRuns: 500 },
      ),
  );
});
