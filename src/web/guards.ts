import { hash, timingSafeEqual } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";
import type { FastifyReply, FastifyRequest } from "fastify";
import { bracketed, isWildcard, type ListenOptions } from "./listen.js";
import { signInPage } from "./sign-in.js";

const READS = ["GET", "HEAD"];

type Guard = (request: FastifyRequest, reply: FastifyReply) => Promise<FastifyReply | undefined>;

/** The checks that every request must pass, in order. */
export function requestGuards(options: ListenOptions): Guard[] {
  return [checkHost(options), checkOrigin(options), ...(options.token ? [checkToken(options.token)] : [])];
}

/** Stops DNS rebinding: a site that points its own name at this machine. Ports are not compared, as containers map them. */
function checkHost({ host = "localhost", allowedHosts = [], token }: ListenOptions): Guard {
  const interfaces = isWildcard(host) ? Object.values(networkInterfaces()).flatMap((each) => each ?? []) : [];
  const machine = [...(isWildcard(host) ? [hostname()] : []), ...interfaces.map(({ address }) => address)];
  const ours = new Set(["localhost", "127.0.0.1", "::1", host, ...machine, ...allowedHosts].map(hostnameOf));
  return async (request, reply) => {
    const name = hostnameOf(request.host);
    if (name && ours.has(name)) return;
    // Probes and scrapers use names of their own, such as a compose service's. No other site has the token.
    if (request.routeOptions.url === "/healthz" || (token && hasBearer(request, token))) return;
    return reply.code(403).send({ error: `this page does not go by "${name}". Allow that name with --allow-host.` });
  };
}

/** Stops CSRF: another site's page writing through the user's browser. Programs send no Origin. */
function checkOrigin({ allowedHosts = [] }: ListenOptions): Guard {
  const allowed = new Set(allowedHosts.map(hostnameOf));
  return async ({ method, host, headers: { origin } }, reply) => {
    if (READS.includes(method) || origin === undefined) return;
    const from = URL.canParse(origin) ? new URL(origin) : undefined;
    if (from?.host && (from.host === host.toLowerCase() || allowed.has(from.hostname))) return;
    return reply.code(403).send({ error: `a page at ${origin} may not write here. Allow it with --allow-host.` });
  };
}

function checkToken(token: string): Guard {
  // A browser sends a cookie to every port of a host. So it does not hold the token, and each token's has its own name.
  const cookie = {
    name: `firstlight-${digest(`name ${token}`).toString("hex", 0, 6)}`,
    value: digest(`cookie ${token}`).toString("hex"),
  };
  return async (request, reply) => {
    if (request.routeOptions.url === "/healthz") return;
    const given = (request.query as { token?: unknown }).token;
    if (request.method === "GET" && same(given, token)) {
      reply.setCookie(cookie.name, cookie.value, { httpOnly: true, sameSite: "lax", path: "/" });
      // Relative, so that it also works under a proxy's prefix.
      return reply.redirect(`./${request.url.split("?")[0]?.split("/").at(-1)}`);
    }
    if (hasBearer(request, token) || same(request.cookies[cookie.name], cookie.value)) return;

    reply.code(401).header("www-authenticate", "Bearer");
    if (request.method === "GET" && request.headers.accept?.includes("text/html"))
      return reply.type("text/html; charset=utf-8").send(signInPage({ wrongToken: given !== undefined }));
    return reply.send({
      error: "this page needs its FIRSTLIGHT_TOKEN. Open /?token=TOKEN once, or send Authorization: Bearer TOKEN.",
    });
  };
}

function hasBearer({ headers }: FastifyRequest, token: string): boolean {
  return same(headers.authorization?.replace(/^bearer +/i, ""), token);
}

/** The name alone, from a host with or without a scheme and a port. */
function hostnameOf(host: string): string {
  const url = host.includes("://") ? host : `http://${bracketed(host)}`;
  return URL.canParse(url) ? new URL(url).hostname : "";
}

function same(given: unknown, secret: string): boolean {
  return typeof given === "string" && timingSafeEqual(digest(given), digest(secret));
}

function digest(text: string): Buffer {
  return hash("sha256", text, "buffer");
}
