import { describe, expect, it } from "vitest";
import { firstlight, folderWith } from "../support/shell.js";

const TAKE = '{"steps":[{"verb":"take","who":2,"grams":5},{"verb":"wait"}]}';

async function failedBy(input: string | Buffer, ...flags: string[]): Promise<string | null> {
  const { code, out, err } = await firstlight(["judge", "-", "--json", ...flags], { input });
  const { verdict, failed } = JSON.parse(out);
  expect({ code, verdict, err }).toEqual({ code: failed ? 1 : 0, verdict: failed ? "refused" : "accepted", err: "" });
  return failed;
}

describe("judge", () => {
  it("reads a file as an editor saves it", async () => {
    const cwd = folderWith({ "an answer.json": `\uFEFF${TAKE}\r\n` });
    expect(await firstlight(["judge", "an answer.json"], { cwd })).toEqual({ code: 0, out: "accepted\n", err: "" });
  });

  it.each([
    ["--grounding 2,3 --self 1", null],
    ["--grounding 3", "grounding"],
    ["--self 2", "law"],
    ["--length 1", "shape"],
    ["--horizon 59", "verb"],
    ["--profile reference", null],
    ["--profile default", null],
  ])("with %s gives a take the failed check %s", async (flags, failed) => {
    expect(await failedBy(TAKE, ...flags.split(" "))).toBe(failed);
  });

  it("holds the shipped law whether or not it is given a folder", async () => {
    const greedy = TAKE.replace("5", "11");
    expect([await failedBy(greedy), await failedBy(greedy, "--config", folderWith())]).toEqual(["law", "law"]);
    expect(await failedBy(greedy, "--config", folderWith({ "law.json": { rules: [] } }))).toBeNull();
  });

  it("judges NUL and broken Unicode like any other answer", async () => {
    expect(await failedBy(Buffer.from([0, 0xff, 0xed, 0xa0]))).toBe("shape");
  });

  it("prints nothing that steers a terminal", async () => {
    const { out } = await firstlight(["judge", "-"], { input: '{"steps":[{"verb":"\\u009b31m\\u202e"}]}' });
    expect(out).toBe('refused by verb: step 1: "\\u009b31m\\u202e" is not in the table\n');
  });

  it("refuses an answer over 8 MiB unread", async () => {
    const ended = await firstlight(["judge", "-"], { input: Buffer.alloc(9 * 2 ** 20, " ") });
    expect(ended).toMatchObject({ code: 2, err: expect.stringContaining("8 MiB") });
  });
});
