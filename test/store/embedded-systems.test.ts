// Other operating systems, as their documents and issue threads describe them. No test here has run on one.

import { execFileSync } from "node:child_process";
import { cpSync, fsyncSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { openDurably, syncTree } from "../../src/store/embedded/durable.js";
import { databaseIn } from "../../src/store/embedded/host.js";
import { openLock } from "../../src/store/embedded/lock.js";
import { POSTGRES_MAJOR } from "../../src/store/embedded/wire.js";
import { folderWith } from "../support/shell.js";
import { openSite } from "../support/site.js";

const fs = await vi.importActual<typeof import("node:fs")>("node:fs");

vi.mock("node:fs", async (original) => {
  const real = await original<typeof import("node:fs")>();
  return { ...real, fsyncSync: vi.fn(real.fsyncSync) };
});
vi.mock("node:child_process", async (original) => ({ ...(await original()), execFileSync: vi.fn() }));

afterEach(() => {
  vi.resetAllMocks();
  vi.doUnmock("fs-native-extensions");
});

function succeeds(call: () => unknown): boolean {
  try {
    call();
    return true;
  } catch {
    return false;
  }
}

it("is founded, checkpoints and recovers where fsync refuses a folder or a read-only file, as on Windows", async () => {
  let refused = 0;
  vi.mocked(fsyncSync).mockImplementation((descriptor) => {
    if (succeeds(() => fs.writeSync(descriptor, ""))) return;
    refused++;
    throw Object.assign(new Error("EPERM: operation not permitted, fsync"), { code: "EPERM" });
  });
  const onFailure = vi.fn();
  const [running, crashed] = [databaseIn(folderWith()), databaseIn(folderWith())];
  const db = await openDurably(running, onFailure);
  await db.exec("CREATE TABLE kept AS SELECT 1 AS one");
  await db.exec("CHECKPOINT");
  await db.exec("INSERT INTO kept VALUES (2)");
  cpSync(running, crashed, { recursive: true });
  await db.close();

  const recovered = await openDurably(crashed, onFailure);
  expect((await recovered.query("SELECT one FROM kept")).rows).toEqual([{ one: 1 }, { one: 2 }]);
  await recovered.close();
  expect([onFailure.mock.calls, refused > 0]).toEqual([[], true]);
});

it("takes its lock where a file that is open only for appending cannot be locked, as on Windows", async () => {
  const tryLock = (descriptor: number): boolean => succeeds(() => fs.readSync(descriptor, Buffer.alloc(1)));
  vi.doMock("fs-native-extensions", () => ({ tryLock }));
  const lock = await openLock(folderWith());
  onTestFinished(lock.close);
  expect(lock.take()).toBe(true);
});

it("flushes the drive once for a new store's files, where each fsync flushes all of it, as on macOS", () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  syncTree(folderWith({ "base/1": "", "base/2": "", PG_VERSION: "" }));
  expect(execFileSync).toHaveBeenCalledExactlyOnceWith("/bin/sync");
  expect(fsyncSync).toHaveBeenCalledOnce();
  expect(execFileSync).toHaveBeenCalledBefore(vi.mocked(fsyncSync));
});

it("loads the native lock only for the embedded store, and names the fix where it has no build, as on Alpine", async () => {
  vi.doMock("fs-native-extensions", () => Promise.reject(new Error("Cannot find addon")));
  vi.resetModules();
  const { openStore } = await import("../../src/store/store.js");
  await expect(openStore({ data: folderWith() }, "run")).rejects.toThrow(/Alpine.*set DATABASE_URL/);
});

it("names both versions when the folder is of another Postgres than the one that it embeds", async () => {
  const site = await openSite("embedded");
  const version = join(databaseIn(site.data), "PG_VERSION");
  expect(readFileSync(version, "utf8")).toBe(`${POSTGRES_MAJOR}\n`);
  writeFileSync(version, "17\n");
  await expect(site.open("run")).rejects.toThrow(`by Postgres 17, and this release embeds Postgres ${POSTGRES_MAJOR}`);
});
