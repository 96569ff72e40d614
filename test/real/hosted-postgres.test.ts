// Postgres as hosts set it up. A real server stands behind each test, with a relay for the pooler and for TLS.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import pg from "pg";
import { expect, it, vi } from "vitest";
import { fatal } from "../../src/store/embedded/wire.js";
import { play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";
import { yard } from "../support/yard.js";

/** Puts a relay in front of the site's database. `greet` gets a client's first bytes, and gives the stream to pass on. */
async function relay(site: Site, greet: (client: Socket, first: Buffer) => Duplex | undefined): Promise<void> {
  const url = new URL(site.env.DATABASE_URL as string);
  const port = Number(url.port);
  const server = createServer((client) => {
    client.on("error", () => {});
    client.once("data", (first) => {
      const near = greet(client.pause(), first)?.on("error", () => {});
      near?.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(near);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.closer.defer(() => server.close());
  site.env.DATABASE_URL = Object.assign(url, { port: String((server.address() as AddressInfo).port) }).href;
}

async function expectPlansAndVectors(site: Site): Promise<void> {
  const { tick, until, rows } = await play(site, yard);
  tick({ memories: [{ character: 1, kind: "saw", text: "a leaf", weight: 1 }] });
  const { sql } = await site.open("visit");
  await until(async () => rows.length > 0 && (await sql("SELECT v <=> v FROM memory_vector")).length > 0);
  expect(await sql("SHOW idle_in_transaction_session_timeout")).toEqual([
    { idle_in_transaction_session_timeout: "15s" },
  ]);
}

it("finds pgvector in a schema of its own, as on Supabase", async () => {
  const site = await openSite("postgres");
  const client = new pg.Client(site.env.DATABASE_URL);
  await client.connect();
  await client.query("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions").finally(() => client.end());
  await expectPlansAndVectors(site);
});

it("keeps both its own settings and those in the URL's options", async () => {
  const site = await openSite("postgres");
  site.env.DATABASE_URL += "?options=-c%20work_mem%3D7MB";
  await expectPlansAndVectors(site);
  expect(await site.visit(({ sql }) => sql("SHOW work_mem"))).toEqual([{ work_mem: "7MB" }]);
});

it("runs through a pooler that refuses startup options, as PgBouncer does", async () => {
  const site = await openSite("postgres");
  await relay(site, (client, startup) => {
    if (startup.includes("\0options\0"))
      return void client.end(fatal("08P01", "unsupported startup parameter: options"));
    client.unshift(startup);
    return client;
  });
  await expectPlansAndVectors(site);
});

it("says that a private CA needs sslrootcert, connects with it, and prints no warning", async () => {
  const site = await openSite("postgres");
  const [key, cert] = [join(site.folder, "key.pem"), join(site.folder, "cert.pem")];
  const request =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=private -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  await relay(site, (client) => {
    client.write("S");
    return new TLSSocket(client, { isServer: true, key: readFileSync(key), cert: readFileSync(cert) });
  });
  const warn = vi.spyOn(process, "emitWarning");

  site.env.DATABASE_URL += "?sslmode=require";
  await expect(site.open("run")).rejects.toThrow(/self.signed certificate.*add sslrootcert=FILE/);
  site.env.DATABASE_URL += `&sslrootcert=${encodeURIComponent(cert)}`;
  expect(await site.visit(({ sql }) => sql("SELECT 1 AS one"))).toEqual([{ one: 1 }]);
  expect(warn).not.toHaveBeenCalled();
});
