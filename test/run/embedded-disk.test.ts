import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { shipped } from "../../src/base/package.js";
import { type Command, start } from "../support/command.js";
import { openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";

function runOnFailingDisk(site: Site): { run: Command; fail(how: string): void; mend(): void } {
  const order = join(site.folder, "failing");
  const NODE_OPTIONS = `--require ${JSON.stringify(shipped("test/support/failing-disk.cjs"))}`;
  return {
    run: start(site, "run --villagers 4 --pace 100", { NODE_OPTIONS, FAILING_DISK: order }),
    fail: (how) => writeFileSync(order, how),
    mend: () => rmSync(order),
  };
}

async function expectDiskNamed(run: Command, cause: RegExp): Promise<void> {
  expect(await run.ended, run.said).toBe(1);
  const [error, ...others] = run.said.match(/^error: .*/gm) ?? [];
  expect(error).toMatch(/^error: the embedded store in .* failed: .* Check the disk and its free space/);
  expect(error).toMatch(cause);
  expect(others).toEqual([]);
}

it("ends the run with the disk's error, in mid-run and while it closes, and has lost no printed row", async () => {
  const site = await openSite("embedded");
  const printed: object[] = [];
  for (const [how, cause, closing] of [
    ["writeSync ENOSPC", /No space left on device/, false],
    ["fsyncSync EIO", /I\/O error/, true],
  ] as const) {
    const { run, fail, mend } = runOnFailingDisk(site);
    await run.moreRows(3);
    // Held still, so that the disk fails only once it has been told to stop.
    if (closing) for (const signal of ["SIGSTOP", "SIGINT"] as const) run.child.kill(signal);
    fail(how);
    run.child.kill("SIGCONT");
    await expectDiskNamed(run, cause);
    printed.push(...run.rows());
    mend();
  }
  await site.visit((store) => expectSound(store, printed));
});

it("says so if the disk is full before the store has been made", async () => {
  const { run, fail } = runOnFailingDisk(await openSite("embedded", { bare: true }));
  fail("writeSync ENOSPC");
  await expectDiskNamed(run, /./);
});
