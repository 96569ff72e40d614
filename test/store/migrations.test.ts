import { appendFileSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { shipped } from "../../src/base/package.js";
import { takeLease } from "../../src/store/lease.js";
import { migrate } from "../../src/store/migrate.js";
import type { Store } from "../../src/store/store.js";
import { BACK_ENDS, openSite } from "../support/site.js";

describe.each(BACK_ENDS)("migrations on %s", (backEnd) => {
  const closer = openCloser();
  let store: Store;
  let folder: string;
  const apply = (): Promise<void> => store.transaction((sql) => migrate(sql, folder));
  const exists = async (table: string): Promise<boolean> =>
    (await store.sql("SELECT FROM pg_tables WHERE tablename = $1", [table])).length > 0;

  beforeAll(async () => {
    const site = await openSite(backEnd, { closer });
    store = await site.open("run");
    folder = join(site.folder, "migrations");
  });
  beforeEach(async () => {
    rmSync(folder, { recursive: true, force: true });
    cpSync(shipped("migrations"), folder, { recursive: true });
    await store.sql("DELETE FROM migration WHERE file LIKE '9%'");
  });
  afterAll(closer.close);

  it("refuses one that was edited after it ran, by name", async () => {
    appendFileSync(join(folder, "0001_ledger.sql"), "-- an afterthought\n");
    await expect(apply()).rejects.toThrow("migration 0001_ledger.sql was edited after it ran here");
  });

  it("applies a new one once, and then refuses the release that lacks it", async () => {
    writeFileSync(join(folder, "9001_later.sql"), "CREATE TABLE later ()");
    await Promise.all([apply(), apply()]);
    expect(await exists("later")).toBe(true);
    await expect(store.transaction(migrate)).rejects.toThrow("from a newer release: it has migration 9001_later.sql");
  });

  it("applies none if one of them fails", async () => {
    writeFileSync(join(folder, "9001_good.sql"), "CREATE TABLE good ()");
    writeFileSync(join(folder, "9002_bad.sql"), "CREATE TABLE");
    await expect(apply()).rejects.toThrow("syntax error");
    expect(await exists("good")).toBe(false);
  });

  it("does not change the tables under a run of an older release", async () => {
    closer.defer((await takeLease(store)).release);
    writeFileSync(join(folder, "9001_hasty.sql"), "CREATE TABLE hasty ()");
    await expect(apply()).rejects.toThrow("an older release is running this world");
    expect(await exists("hasty")).toBe(false);
  });
});
