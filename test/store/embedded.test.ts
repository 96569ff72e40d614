import { once } from "node:events";
import { fsyncSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import pg from "pg";
import { expect, it, vi } from "vitest";
import { openDurably } from "../../src/store/embedded/durable.js";
import { databaseIn } from "../../src/store/embedded/host.js";
import { openReaders } from "../../src/store/embedded/readers.js";
import { shareSession } from "../../src/store/embedded/shared-session.js";
import { createSocketServer } from "../../src/store/embedded/socket-server.js";
import { openPool } from "../../src/store/pool.js";
import { openSite } from "../support/site.js";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

it("reaches the disk with every commit, and takes no row's words for a failing disk", async () => {
  const site = await openSite("embedded");
  const onFailure = vi.fn();
  const db = site.closer.adopt(await openDurably(databaseIn(site.data), onFailure));
  for (let tick = 0; tick < 20; tick++) {
    vi.mocked(fsyncSync).mockClear();
    await db.query("INSERT INTO checkpoint VALUES ($1, '')", [tick]);
    expect(fsyncSync).toHaveBeenCalled();
  }
  await expect(db.query("INSERT INTO villager VALUES ('PANIC:  could not write', 1, NULL)")).rejects.toThrow("null");
  expect(onFailure).not.toHaveBeenCalled();
});

it("has one owner, through whom visitors reach it, each with transactions of its own", async () => {
  const site = await openSite("embedded");
  const owner = await site.open("run");
  await expect(site.open("run")).rejects.toThrow(`the world in ${site.data} is already running`);

  const visitor = await site.open("visit");
  let written: Promise<unknown> | undefined;
  const abandoned = visitor.transaction(async (sql) => {
    await sql("INSERT INTO checkpoint VALUES (1, 'abandoned')");
    written = owner.sql("INSERT INTO checkpoint VALUES (2, 'kept')");
    await sql("SELECT pg_sleep(0.05)");
    throw new Error("second thoughts");
  });
  await expect(abandoned).rejects.toThrow("second thoughts");
  await written;
  expect(await visitor.sql("SELECT tick FROM checkpoint")).toEqual([{ tick: 2 }]);

  const addressFile = join(site.data, "door.json");
  if (process.platform !== "win32") expect(statSync(addressFile).mode & 0o077).toBe(0);
  const { port } = JSON.parse(readFileSync(addressFile, "utf8"));
  const stranger = new pg.Client({ host: "127.0.0.1", port, user: "postgres", password: "a guess", ssl: false });
  await expect(stranger.connect()).rejects.toThrow("wrong password");

  await owner.close();
  await expect(visitor.sql("SELECT 1")).rejects.toThrow(`the command that had ${site.data} open has stopped`);
});

it("closes, though a connection was never given back", async () => {
  const site = await openSite("embedded");
  const store = await site.open("visit");
  await (await store.pool.connect()).query("BEGIN; INSERT INTO checkpoint VALUES (1, 'never committed')");
  await store.close();
  expect(await site.visit(({ sql }) => sql("SELECT FROM checkpoint"))).toEqual([]);
});

it("keeps nothing of the replies that it has sent", async () => {
  const site = await openSite("embedded");
  const db = site.closer.adopt(await openDurably(databaseIn(site.data), () => {}));
  const sessions = { shared: shareSession(db), readers: await openReaders(databaseIn(site.data)) };
  const server = createSocketServer("secret", sessions).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { pool, end } = openPool({ port: server.address().port, password: "secret" });
  site.closer.defer(() => end().then(() => server.close()));
  setFlagsFromString("--expose-gc");
  const heapAfter = async (rows) => {
    await pool.query("SELECT repeat('x', 200) FROM generate_series(1, $1)", [rows]).then(() => {});
    runInNewContext("gc")();
    return process.memoryUsage().heapUsed;
  };
  const before = await heapAfter(1);
  await heapAfter(100_000);
  expect((await heapAfter(1)) - before).toBeLessThan(10e6);
});
