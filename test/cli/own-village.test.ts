import { writeFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { COLUMNS, type ProposalRow } from "../../src/store/tables/proposal.js";
import { emptyStoreIn, firstlight, folderWith, MAIN, type Started, shell, start } from "../support/shell.js";
import { type StandIn, startStandIn } from "../support/stand-in.js";

const NAMES = ["Zoë", "Old Bram", "李明"];
const FORMULA = '=HYPERLINK("x")\u001b[2J\nmore';
const cwd = folderWith();
const world = ["--config", "Zoë's village", "--data", "Zoë's village/world"];
let standIn: StandIn;
let run: Started;

const ledger = async (...flags: string[]): Promise<string> =>
  (await firstlight(["ledger", ...world, ...flags], { cwd })).out;
const rows = async (...flags: string[]): Promise<ProposalRow[]> =>
  (await ledger("--format", "jsonl", ...flags)).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));

beforeAll(async () => {
  let answers = 0;
  standIn = await startStandIn({
    answer: ({ choices }) =>
      answers++ === 0 ? FORMULA : { choose: choices?.some((act) => act.includes("watches")) ? "watches" : "rests" },
  });
  const { out } = await firstlight(["init", "Zoë's village"], { cwd });
  const write = (name: string, text: string): void => writeFileSync(join(cwd, "Zoë's village", name), text);
  write("cast.json", JSON.stringify({ cast: NAMES.map((name) => ({ name, persona: "Nosy." })) }));
  write("map.txt", "#######\n#H.H.H#\n#*...*#\n#######\n");
  emptyStoreIn(join(cwd, "Zoë's village/world"));

  const hint = /Run them with: (.*)/.exec(out)?.[1];
  run = start("sh", ["-c", `exec ${hint} --no-reflection`], { cwd, env: { OLLAMA_HOST: standIn.url } });
  let printed = "";
  run.child.stdout?.on("data", (text) => (printed += text));
  const done = (): boolean => NAMES.every((name) => printed.includes(`${name} plans`)) && /plans watch/.test(printed);
  await vi.waitUntil(done, 100_000);
});

afterAll(() => standIn.close());

describe("a village of your own, started by the line that init prints", () => {
  it("accepts plans that name anybody", async () => {
    const plans = await rows("--verdict", "accepted", "--kind", "plan");
    expect(new Set(plans.map(({ villager }) => villager))).toEqual(new Set(NAMES));
    expect(plans.some(({ answer }) => /watches (Zoë|Old Bram|李明)/.test(answer))).toBe(true);
  });

  it.each([
    ["ZOE\u0308", "Zoë"],
    ["old bram", "Old Bram"],
    ["3", "李明"],
  ])("finds --villager %s", async (typed, name) => {
    expect((await rows("--villager", typed, "--last", "1")).map(({ villager }) => villager)).toEqual([name]);
  });

  it("suggests a villager for a misspelt one", async () => {
    const ended = await firstlight(["ledger", ...world, "--villager", "Zoe"], { cwd });
    expect(ended).toMatchObject({ code: 2, err: expect.stringContaining('Did you mean "Zoë"?') });
  });

  it("plants a memory with tell while it runs", async () => {
    const flags = ["--villager", "zoë", "--weight", "10", "--about", "Old Bram,3", "the oven was robbed"];
    const { out } = await firstlight(["tell", ...world, ...flags], { cwd });
    expect(out).toBe(
      "Zoë will remember it from the world's next tick, with weight 10, as being about Old Bram, 李明.\n",
    );
    await expect.poll(() => standIn.generated.some(({ prompt }) => prompt.includes("the oven was robbed"))).toBe(true);
  });

  it("prints a table whose columns line up, with no escape in it", async () => {
    const table = await ledger();
    const starts = table
      .trimEnd()
      .split("\n")
      .map((line) => stringWidth(line.slice(0, line.search(/ (verdict|accepted|refused) /))));
    expect(new Set(starts).size).toBe(1);
    expect(table).toContain("\\u001b[2J\\nmore");
  });

  it("prints JSON lines with the 15 columns and the exact answer", async () => {
    const [row] = await rows("--check", "shape");
    expect(Object.keys(row ?? {})).toEqual(COLUMNS);
    expect(row?.answer).toBe(FORMULA);
  });

  it("prints CSV in which a formula stays text", async () => {
    const csv = await ledger("--check", "shape", "--format", "csv");
    expect(csv.split("\n")[0]).toBe(COLUMNS.join(","));
    expect(csv).toContain(`,"'=HYPERLINK(""x"")`);
  });

  it("prints only the heads when no row matches", async () => {
    expect(await ledger("--kind", "reflection", "--format", "csv")).toBe(`${COLUMNS.join(",")}\n`);
  });

  it("takes a reader that leaves early for no error", async () => {
    const ended = await shell(`node "${MAIN}" ledger --data "Zoë's village/world" | true`, { cwd });
    expect(ended).toEqual({ code: 0, out: "", err: "" });
  });

  it("stops on Ctrl-C, with a hint that works as typed", async () => {
    run.child.kill("SIGINT");
    const { code, out } = await run.ended;
    expect({ code, out }).toMatchObject({ code: 0, out: expect.stringMatching(/[1-9]\d* plans accepted/) });
    const report = await shell(/More: (.*)/.exec(out)?.[1] ?? "false", { cwd });
    expect(report).toMatchObject({ code: 0, out: expect.stringContaining("3 villagers") });
  });
});
