import { existsSync, readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import type { World } from "../../src/index.js";
import { MAX_READERS } from "../../src/store/embedded/readers.js";
import { STARTUP_CODE } from "../../src/store/embedded/wire.js";
import { type Playing, play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";
import { yard } from "../support/yard.js";

const ENDLESS = "DO $$ BEGIN LOOP END LOOP; END $$";

const closer = openCloser();
let site: Site;
let world: Playing<World>;

/** Connects as docs/ledger.md tells psql to. */
function reader(): pg.Client {
  const { port, password } = JSON.parse(readFileSync(join(site.data, "door.json"), "utf8"));
  const client = new pg.Client({ host: "127.0.0.1", port, user: "postgres", password, ssl: false });
  client.on("error", () => {});
  onTestFinished(() => client.end());
  return client;
}

async function connected(): Promise<pg.Client> {
  const client = reader();
  await client.connect();
  return client;
}

/** What psql sends on Ctrl-C. */
function cancel({ port, processID, secretKey }: pg.Client & { processID?: number; secretKey?: number }): void {
  const request = Buffer.alloc(16);
  for (const [index, number = 0] of [16, STARTUP_CODE.cancel, processID, secretKey].entries())
    request.writeInt32BE(number, 4 * index);
  connect(port, "127.0.0.1").end(request);
}

async function expectWorldGoesOn(): Promise<void> {
  const before = world.rows.length;
  await world.until(() => world.rows.length > before + 2);
  await world.planner.save();
  expect(await site.visit(({ sql }) => sql("SELECT tick FROM world"))).toEqual([{ tick: world.planner.tick }]);
}

const copies = (): string[] => readdirSync(join(site.data, "postgres.readers"));

beforeAll(async () => {
  site = await openSite("embedded", { closer });
  world = await play(site, yard);
  await world.until(() => world.rows.length > 0);
});
afterAll(closer.close);

it("gives a reader a whole copy though the world writes meanwhile, and says that it is one", async () => {
  const client = reader();
  const notices: unknown[] = [];
  client.on("notice", ({ message }) => notices.push(message));
  const announced = world.rows.length;
  let ready = false;
  await Promise.all([client.connect().then(() => (ready = true)), world.until(() => ready)]);

  const { rows } = await client.query(
    `SELECT (SELECT count(*)::int FROM proposal) AS rows, (SELECT sum(rows)::int FROM verdict_count) AS counted,
            '[1]'::vector AS vector`,
  );
  expect(rows[0].rows).toBeGreaterThanOrEqual(announced);
  expect(rows).toEqual([{ rows: rows[0].counted, counted: rows[0].rows, vector: "[1]" }]);
  expect(notices).toEqual([expect.stringContaining("read-only copy")]);
});

it("keeps a reader's settings, locks and open transaction from the world, and refuses its writes", async () => {
  const client = await connected();
  for (const statement of ["DISCARD ALL", "UNLISTEN *", "SET search_path = public"]) await client.query(statement);
  for (const write of ["DELETE FROM pending", "COPY checkpoint FROM STDIN"])
    await expect(client.query(write)).rejects.toThrow("read-only transaction");
  await client.query("BEGIN READ WRITE; DROP TABLE world CASCADE");
  await expectWorldGoesOn();

  // PGlite cannot take rows from a client. Trying to costs the reader its own session at most.
  await expect(client.query("COPY checkpoint FROM STDIN")).rejects.toThrow();
  await expectWorldGoesOn();
});

it("goes on beside a query that never ends, which Ctrl-C stops", async () => {
  const client = await connected();
  const outcome = client.query(ENDLESS).catch((error) => error);
  await expectWorldGoesOn();
  cancel(client);
  expect(await outcome).toMatchObject({ code: "57014" });
  await expect.poll(copies).toEqual([]);
});

it("refuses a result that is too large to hold", async () => {
  const huge = (await connected()).query("SELECT repeat('x', 1000000) FROM generate_series(1, 100000)");
  await expect(huge).rejects.toThrow(/over \d+ MB. Add a LIMIT/);
  await expect.poll(copies).toEqual([]);
});

it("refuses one reader too many, and closes without waiting for any or leaving a copy", async () => {
  const outcomes = Array.from({ length: MAX_READERS + 1 }, () => connected().catch((error) => error));
  expect(await Promise.race(outcomes)).toMatchObject({ code: "53300" });
  await world.planner.close();
  expect(existsSync(join(site.data, "postgres.readers"))).toBe(false);
});
