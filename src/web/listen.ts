import { once } from "node:events";
import { BlockList, createServer, isIP } from "node:net";
import { Fault, Misuse, messageOf } from "../base/errors.js";

const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 4180;
const SHORTEST_TOKEN = 8;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Where the page listens, and who may reach it. */
export interface ListenOptions {
  /** Default 4180, or a free one if that is taken. 0 is any free one. */
  port?: number;
  /** Default 127.0.0.1. Any address that is not loopback needs a `token`. */
  host?: string;
  /** If set, every request but /healthz must carry it. */
  token?: string;
  /** Other names that the page goes by, such as a proxy's. */
  allowedHosts?: readonly string[];
}

/** Throws what `listen` would throw, before anything else has been opened. */
export async function checkCanListen(options: ListenOptions): Promise<void> {
  await listen(options, async (port, host) => {
    const probe = createServer((socket) => socket.destroy());
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
  });
}

/** Binds as `ListenOptions` describes, or throws a one-line error with the fix. */
export async function listen(
  { port, host = DEFAULT_HOST, token }: ListenOptions,
  bind: (port: number, host: string) => Promise<unknown>,
): Promise<void> {
  if (!token && !isLoopback(host))
    throw new Misuse(`other machines can reach ${host}, so the page needs a token. Set FIRSTLIGHT_TOKEN to a secret.`);
  if (token && token.length < SHORTEST_TOKEN)
    throw new Misuse(`the page's token is too short. Set FIRSTLIGHT_TOKEN to at least ${SHORTEST_TOKEN} characters.`);
  try {
    await bind(port ?? DEFAULT_PORT, host);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE")
      throw new Fault(`the page cannot listen on ${host}: ${messageOf(error)}. Give another --host or --port.`);
    if (port !== undefined)
      throw new Fault(`port ${port} is in use on ${host}. Stop what has it, or give another --port (0 finds one).`);
    await bind(0, host);
  }
}

export function isWildcard(host: string | undefined): boolean {
  return host === "0.0.0.0" || host === "::";
}

/** What to type into a browser on this machine. */
export function addressOf({ host = DEFAULT_HOST }: ListenOptions, port: number): string {
  return `http://${isWildcard(host) ? "localhost" : bracketed(host)}:${port}`;
}

export function bracketed(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

function isLoopback(host: string): boolean {
  return host === "localhost" || (isIP(host) > 0 && LOOPBACK.check(host, isIP(host) === 6 ? "ipv6" : "ipv4"));
}
