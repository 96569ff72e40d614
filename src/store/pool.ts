import { once } from "node:events";
import { Socket } from "node:net";
import pg from "pg";
import { within } from "../base/wait.js";

const CLOSING_MS = 300;

/**
 * Without the last four, a host that lost its power or its network would keep its locks for two hours.
 * No transaction of ours waits for anything but the database.
 */
const SESSION = {
  search_path: "public,bullmq",
  idle_in_transaction_session_timeout: "15s",
  tcp_keepalives_idle: 10,
  tcp_keepalives_interval: 5,
  tcp_keepalives_count: 3,
};

/** Connections to a server's URL, or to the embedded store's door. `end` never waits for one that is stuck. */
export function openPool(to: string | { port: number; password: string }): { pool: pg.Pool; end(): Promise<void> } {
  const sockets = new Set<Socket>();
  const stream = (): Socket => {
    const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
    sockets.add(socket);
    return socket;
  };
  const pool = new pg.Pool({
    stream,
    ...(typeof to === "string"
      ? toServer(to)
      : { host: "127.0.0.1", port: to.port, user: "postgres", password: to.password, ssl: false }),
  });
  // A dropped connection also fails its next statement, which is where it is dealt with.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return {
    pool,
    end: async () => {
      await within(CLOSING_MS, pool.end());
      await Promise.allSettled([...sockets].map((socket) => once(socket.destroy(), "close")));
    },
  };
}

function toServer(connectionString: string): pg.PoolConfig {
  return {
    connectionString,
    options: Object.entries(SESSION)
      .map(([name, value]) => `-c ${name}=${value}`)
      .join(" "),
    connectionTimeoutMillis: 5000,
    // A connection that a router has forgotten would otherwise hold its statement for a quarter of an hour.
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}
