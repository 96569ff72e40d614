import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { expectSelfContained } from "../support/html.js";
import { type Asked, digestOf, type StandIn, startStandIn, usualAnswer } from "../support/stand-in.js";
import { casesFolder, weatherPair } from "./farm.js";

/** Chooses by the weather. Asked to write a plan out, it waits, which only a villager can. */
function farmer(asked: Asked): string {
  const options = (asked.format as { enum?: string[] } | undefined)?.enum;
  if (!options) return usualAnswer(asked);
  const liked = asked.prompt.includes("frost") ? "covers" : "waters";
  return JSON.stringify(options.find((option) => option.includes(liked)) ?? options[0]);
}

async function serverAndCases(pairs = [weatherPair("need")]): Promise<{ server: StandIn; folder: string }> {
  const server = await startStandIn({ delayMs: 20, answer: farmer });
  onTestFinished(() => server.close());
  return { server, folder: casesFolder({ farm: pairs }) };
}

async function bench(server: StandIn, ...flags: string[]): Promise<string> {
  const env = { ...process.env, OLLAMA_HOST: server.url };
  return (await promisify(execFile)(process.execPath, ["dist/cli/main.js", "bench", ...flags], { env })).stdout;
}

function column(file: string, name: string): string[] {
  const [head = [], ...rows] = readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => row[head.indexOf(name)] as string);
}

it("bench runs each profile on the server, and gives a stamped run for each in JSON, CSV and HTML", async () => {
  const { server, folder } = await serverAndCases();
  const file = join(folder, "study.csv");
  const flags = ["--ticks", "40", "--villagers", "3", "--seeds", "7", "--cases", folder, "--csv", file, "--json"];
  const { runs, summary } = JSON.parse(await bench(server, ...flags, "--html", `${file}.html`));

  expect(runs.map(({ profile }) => profile)).toEqual(["default", "reference"]);
  for (const run of runs) {
    expect(run).toMatchObject({
      seed: 7,
      tick: 40,
      villagers: 3,
      acceptance: 1,
      digest: digestOf(run.model),
      quantization: "Q4_K_M",
    });
    expect(run.round_ticks).toBeCloseTo((3 * run.round.plan_ms) / 100);
  }
  expect(runs[0].config_sha256).not.toBe(runs[1].config_sha256);
  expect(summary[0].round_ratio).toBeCloseTo(runs[1].round_ticks / runs[0].round_ticks);
  expect(summary).toMatchObject([
    { reference_acceptance: 1, sense: { right: 1, pairs: 1, misses: [] } },
    { sense: { right: 0, sides_refused: 2 } },
  ]);
  expect(column(file, "round.plan_ms").map(Number)).toEqual(runs.map(({ round }) => round.plan_ms));

  const written = readFileSync(`${file}.html`, "utf8");
  expectSelfContained(written);
  for (const { digest, round_ticks } of runs)
    for (const figure of [digest, `${Math.round(round_ticks)} ticks`]) expect(written).toContain(`>${figure}<`);
});

it("bench --no-probe skips sense, and prints a ratio with reference's acceptance", async () => {
  const { server } = await serverAndCases();
  const text = await bench(server, "--no-probe", "--ticks", "20", "--villagers", "2");
  expect(text).toMatch(/round, shorter than reference +[\d.]+× \(reference's acceptance 100.0%\)/);
  expect(text).not.toContain("Sense");
});

it("bench --ticks 0 gives sense alone, with chance and the misses", async () => {
  const greeting = weatherPair("sight", { expect: [{ verb: "greet", who: "Ro" }] });
  const { server, folder } = await serverAndCases([weatherPair("need"), greeting]);
  const file = join(folder, "study.csv");
  const flags = ["--ticks", "0", "--engines", "ollama", "--cases", folder, "--misses", "--csv", file];
  const text = await bench(server, ...flags, "--html", `${file}.html`);
  expect(text).toMatch(/pairs right +1 of 2 \(50%\) +0 of 2 \(0%\) +6.3%/);
  expect(text).toMatch(/farm +sight +sight of weather +2 +covers the beans +greets Ro/);
  expect(text).not.toContain("horizon");
  expect(column(file, "sense.right")).toEqual(["1", "0"]);
  expect(readFileSync(`${file}.html`, "utf8")).toMatch(/>50.0%<.*>covers the beans</s);
});

it.each([
  [[], "which is not among its options"],
  [["--engines", "vllm"], "Choose from builtin, ollama."],
  [["--no-probe"], "cannot be used with"],
])("bench %j on cases with a mistake stops before it calls the model", async (flags, message) => {
  const { server, folder } = await serverAndCases([weatherPair("need", { expect: [{ verb: "dig" }] })]);
  const failure = { code: 2, stderr: expect.stringContaining(message) };
  await expect(bench(server, "--cases", folder, ...flags)).rejects.toMatchObject(failure);
  expect(server.generated).toEqual([]);
});
