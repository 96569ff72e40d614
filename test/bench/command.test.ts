import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { digestOf, startStandIn } from "../support/stand-in.js";

it("bench runs each profile on the server, and gives a stamped run for each in JSON and CSV", async () => {
  const server = await startStandIn({ delayMs: 20 });
  const folder = mkdtempSync(join(tmpdir(), "firstlight-"));
  onTestFinished(() => server.close());
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "study.csv");
  const flags = ["bench", "--ticks", "40", "--villagers", "3", "--seeds", "7", "--csv", file, "--json"];
  const { stdout } = await promisify(execFile)(process.execPath, ["dist/cli/main.js", ...flags], {
    env: { ...process.env, OLLAMA_HOST: server.url },
  });

  const { runs, summary } = JSON.parse(stdout);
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

  const [head, ...rows] = readFileSync(file, "utf8").trimEnd().split("\n");
  const at = head.split(",").indexOf("round.plan_ms");
  expect(rows.map((row) => Number(row.split(",")[at]))).toEqual(runs.map(({ round }) => round.plan_ms));
});
