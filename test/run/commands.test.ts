import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, it } from "vitest";
import { finish, start } from "../support/command.js";
import { PASSWORD, program } from "../support/servers.js";
import { BACK_ENDS, newDatabase, openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";
import { usualAnswer } from "../support/stand-in.js";

const RUN = "run --villagers 4 --pace 100";

/** Backs a stopped world up as docs/failures.md says, and gives the way to restore it. */
function backUp({ env, data, folder }: Site): () => Promise<void> {
  const copy = join(folder, "backup");
  if (!env.DATABASE_URL) {
    cpSync(data, copy, { recursive: true });
    return async () => {
      rmSync(data, { recursive: true });
      cpSync(copy, data, { recursive: true });
    };
  }
  execFileSync(program("pg_dump"), ["--format=custom", `--file=${copy}`, env.DATABASE_URL]);
  return async () => {
    env.DATABASE_URL = await newDatabase(inject("servers").postgres);
    execFileSync(program("pg_restore"), ["--single-transaction", "--no-owner", `--dbname=${env.DATABASE_URL}`, copy]);
  };
}

describe.each(BACK_ENDS)("the commands on %s", (backEnd) => {
  it("list a call that ran past its deadline, and retry it both beside the run and after it", async () => {
    const site = await openSite(backEnd, { model: { answer: () => ({ fault: "hang" }) } });
    site.env.OLLAMA_HOST = site.model.url.replace("//", `//me:${PASSWORD}@`);
    const run = start(site, `${RUN} --deadline 400`);
    await run.says(/request \d+ failed: timed out.*request \d+ failed: timed out/s);
    const [first] = JSON.parse((await finish(site, "retry --json")).stdout).failed;
    expect(first).toMatchObject({ attempts: 3, failure: "timed out", message: expect.stringContaining("--deadline") });

    site.model.script(usualAnswer);
    expect((await finish(site, `retry ${first.request}`)).stdout).toMatch(/^request \d+ \(.*\): (row \d+|done)/);
    expect(await run.stop("SIGINT"), run.said).toBe(0);

    expect((await finish(site, "retry --all")).stdout).toMatch(/: row \d+ (accepted|refused by freshness: overtaken)/);
    await site.visit((store) => expectSound(store, run.rows()));
    expect((await finish(site, "retry")).stdout).toContain("No request has failed");
  });

  it("go on from a restored backup, whatever the queue remembers of the time after it", async () => {
    const site = await openSite(backEnd);
    const runFor = async (rows: number): Promise<{ said: string; rows: object[] }> => {
      const run = start(site, RUN);
      await run.moreRows(rows);
      expect(await run.stop("SIGINT"), run.said).toBe(0);
      return { said: run.said, rows: run.rows() };
    };
    const before = await runFor(4);
    const restore = backUp(site);
    site.model.script((asked) => (site.model.generated.length % 2 ? { fault: "bad-request" } : usualAnswer(asked)));
    const lost = await runFor(6);
    await restore();

    site.model.script(usualAnswer);
    const after = await runFor(12);
    expect(after.said).toContain(/resumed at tick \d+/.exec(lost.said)?.[0]);
    expect(after.said).not.toMatch(/request \d+ failed/);
    await site.visit((store) => expectSound(store, [...before.rows, ...after.rows]));
  });

  it("find nothing wrong with a sound setup", async () => {
    const { findings } = JSON.parse((await finish(await openSite(backEnd), "doctor --json")).stdout);
    const checks = ["node", "store", "pgvector", "queue", "server", "embedder", "schema"];
    expect(findings).toMatchObject(checks.map((check) => ({ check, ok: true })));
  });
});
