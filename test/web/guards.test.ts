import { once } from "node:events";
import { createServer } from "node:net";
import { request } from "undici";
import { afterEach, describe, expect, it } from "vitest";
import { z } from "zod";
import { Fault, Misuse } from "../../src/base/errors.js";
import { checkCanListen, type ListenOptions } from "../../src/web/listen.js";
import { type Api, openServer, type Page } from "../../src/web/server.js";

const TOKEN = "correct horse";
let page: Page;

function routes(api: Api): void {
  api.get("/healthz", () => ({}));
  api.get("/read", () => ({}));
  api.post("/write", () => ({}));
  api.get("/double", { schema: { querystring: z.object({ n: z.coerce.number() }) } }, ({ query }) => 2 * query.n);
}

async function serve(options: ListenOptions = {}): Promise<void> {
  page = await openServer({ port: 0, ...options }, [routes]);
}

async function status(path: string, headers: Record<string, string> = {}): Promise<number> {
  const { statusCode, body } = await request(page.address + path, {
    method: path === "/write" ? "POST" : "GET",
    headers,
  });
  await body.dump();
  return statusCode;
}

afterEach(() => page?.close());

describe("the Host of a request", () => {
  it("may be any name of loopback, with any port", async () => {
    await serve();
    for (const host of ["localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:4180"])
      expect(await status("/read", { host })).toBe(200);
  });

  it("is refused if it is another name, even one that begins like ours", async () => {
    await serve();
    for (const host of ["elsewhere.example", "localhost.elsewhere.example", "not a host"])
      expect(await status("/read", { host })).toBe(403);
  });

  it("may be any name for a health check, or for a scraper that has the token", async () => {
    await serve({ token: TOKEN });
    const host = "firstlight:4180";
    expect(await status("/healthz", { host })).toBe(200);
    expect(await status("/read", { host, authorization: `Bearer ${TOKEN}` })).toBe(200);
    expect(await status("/read", { host, authorization: "Bearer wrong" })).toBe(403);
  });

  it("may be a name that was allowed", async () => {
    await serve({ allowedHosts: ["Village.example:8443"] });
    expect(await status("/read", { host: "village.example" })).toBe(200);
    expect(await status("/write", { origin: "https://village.example" })).toBe(200);
  });
});

describe("a write", () => {
  it("is taken from our own page and from a program", async () => {
    await serve();
    expect(await status("/write", { origin: page.address })).toBe(200);
    expect(await status("/write")).toBe(200);
  });

  it("is refused from another site, another port and a sandbox", async () => {
    await serve();
    for (const origin of ["https://elsewhere.example", "http://127.0.0.1:1", "null"])
      expect(await status("/write", { origin })).toBe(403);
  });
});

describe("with a token", () => {
  it("answers only /healthz to a stranger", async () => {
    await serve({ token: TOKEN });
    expect(await status("/healthz")).toBe(200);
    for (const path of ["/read", "/write", "/openapi.json", "/nowhere", "/read?token=wrong"])
      expect(await status(path)).toBe(401);
    expect(await status("/read", { authorization: "Bearer wrong" })).toBe(401);
    expect(await status("/read", { authorization: `Bearer ${TOKEN}` })).toBe(200);
  });

  it("trades ?token= for a cookie that scripts cannot read and that does not hold it", async () => {
    await serve({ token: TOKEN });
    const reply = await fetch(`${page.address}/?token=${TOKEN}`, { redirect: "manual" });
    const cookie = reply.headers.get("set-cookie") ?? "";
    expect(reply.headers.get("location")).toBe("./");
    expect(cookie).toMatch(/HttpOnly; SameSite=Lax/);
    expect(cookie).not.toContain("horse");
    expect(await status("/read", { cookie: cookie.split(";")[0] as string })).toBe(200);
  });
});

describe("listening", () => {
  it("is refused off loopback without a token, and with a short one", async () => {
    await expect(checkCanListen({ host: "0.0.0.0" })).rejects.toThrow(Misuse);
    await expect(checkCanListen({ token: "abc" })).rejects.toThrow(/too short/);
  });

  it("names a port that is taken, and the fix", async () => {
    const holder = createServer();
    await once(holder.listen(0, "127.0.0.1"), "listening");
    const { port } = holder.address() as { port: number };
    const refusal = await checkCanListen({ port }).catch((error) => error);
    holder.close();
    expect(refusal).toBeInstanceOf(Fault);
    expect(refusal.message).toMatch(new RegExp(`port ${port} is in use.*--port`));
  });

  it("finds a free port when no port was asked for and the usual one is taken", async () => {
    const first = await openServer({}, []);
    await serve({ port: undefined }).finally(first.close);
    expect(page.address).not.toBe(first.address);
  });
});

it("checks a route's input against its schema, and describes the route from the same schema", async () => {
  await serve();
  expect(await status("/double?n=two")).toBe(400);
  const reply = await fetch(`${page.address}/openapi.json`);
  expect(await reply.json()).toMatchObject({ paths: { "/double": { get: { parameters: [{ name: "n" }] } } } });
  expect(reply.headers.get("content-security-policy")).toContain("default-src 'self'");
});
