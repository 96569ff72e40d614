import { existsSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, it } from "vitest";
import { nap } from "../../src/base/wait.js";
import { type Command, finish, start } from "../support/command.js";
import { seeded } from "../support/dice.js";
import { BACK_ENDS, NEVER_STALE, openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";
import { sociable } from "../support/villager-script.js";

/** KILLS=50 is the full test. */
const KILLS = Number(process.env.KILLS ?? 5);
const RUN = "run --villagers 8 --pace 100";

/** Kills a first run while it is making its tables. */
async function killInFirstMigration(site: Site): Promise<void> {
  const { DATABASE_URL } = site.env;
  if (!DATABASE_URL) {
    // The door opens just before the migration, and the draft is there while the folder is being made.
    for (const sign of ["postgres.new/PG_VERSION", "door.json"]) {
      const run = start(site, RUN);
      await expect.poll(() => existsSync(join(site.data, sign)), { interval: 2 }).toBe(true);
      await nap(sign === "door.json" ? 60 : 0);
      await run.stop("SIGKILL");
    }
    return;
  }
  // A table of the same name, not yet committed, holds the migration up half way.
  const blocker = new pg.Client(DATABASE_URL);
  await blocker.connect();
  await blocker.query("BEGIN; CREATE TABLE request ()");
  const run = start(site, RUN);
  const waiting = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
  await expect.poll(async () => (await blocker.query(waiting)).rowCount).toBe(1);
  await run.stop("SIGKILL");
  await blocker.end();
}

describe.each(BACK_ENDS)("a village on %s that is killed", (backEnd) => {
  it(`has every row that it printed and replays, after ${KILLS} kills`, { timeout: (KILLS + 4) * 30_000 }, async () => {
    const dice = seeded("kills");
    const site = await openSite(backEnd, { bare: true, model: { answer: sociable, delayMs: 10 } });
    site.configure("thought.json", { ...NEVER_STALE, reflection: { threshold: 10 } });
    await killInFirstMigration(site);

    const moments = {
      firstTick: (run: Command): Promise<unknown> =>
        new Promise((resolve) => run.child.stderr?.on("data", () => /founded|resumed/.test(run.said) && resolve(0))),
      working: async (run: Command): Promise<void> => {
        await run.moreRows(1);
        await nap(dice() * 1500);
      },
      starting: (): Promise<void> => nap(dice() * 2500),
      stopping: async (run: Command): Promise<void> => {
        await run.moreRows(1);
        run.child.kill("SIGINT");
        await nap(dice() * 100);
      },
    };
    const { firstTick, working, starting, stopping } = moments;
    const turns = [firstTick, working, starting, stopping, working, working];
    const printed: object[] = [];
    for (let kills = 0; kills < KILLS; kills++) {
      const run = start(site, RUN);
      await turns[kills % turns.length]?.(run);
      await run.stop("SIGKILL");
      expect(run.said).not.toContain("error:");
      printed.push(...run.rows());
    }

    // Nobody is left waiting for a job that a dead worker held.
    const last = start(site, RUN);
    await expect.poll(() => new Set(last.rows().map(({ villager }) => villager)).size).toBe(8);
    await last.says(/ tells .* thinks | thinks .* tells /s);
    expect(await last.stop("SIGINT"), last.said).toBe(0);
    await site.visit((store) => expectSound(store, [...printed, ...last.rows()]));
    expect((await finish(site, "replay")).stdout).toContain("The replay matches");
  });
});
