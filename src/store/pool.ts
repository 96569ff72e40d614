import { once } from "node:events";
import { Socket } from "node:net";
import pg from "pg";
import { within } from "../base/wait.js";
import { OWN_APPLICATION } from "./embedded/socket-server.js";

const CLOSING_MS = 300;

/**
 * These are statements and not startup options, which PgBouncer refuses and a URL's own `options` would replace.
 * The search path takes in pgvector's schema, which on Supabase is `extensions`. The rest free the locks of a host that
 * lost its power or its network, which Postgres would otherwise keep for two hours.
 */
const SET_UP_SESSION = `
  SELECT set_config('search_path', concat_ws(', ', 'public', 'bullmq',
    (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector')), false);
  SET idle_in_transaction_session_timeout = '15s';
  SET tcp_keepalives_idle = 10;
  SET tcp_keepalives_interval = 5;
  SET tcp_keepalives_count = 3`;

interface EmbeddedAddress {
  port: number;
  password: string;
}

/** Connections to a server's URL, or to the embedded store. `end` never waits for one that is stuck. */
export function openPool(to: string | EmbeddedAddress): { pool: pg.Pool; end(): Promise<void> } {
  const sockets = new Set<Socket>();
  const stream = (): Socket => {
    const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
    sockets.add(socket);
    return socket;
  };
  const pool = new pg.Pool({
    stream,
    ...(typeof to === "string" ? toServer(to) : toEmbedded(to)),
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

/** What to do about an error from a first connection to a server. */
export function connectionAdvice(error: unknown): string {
  return /CERT|UNABLE_TO_VERIFY/.test((error as NodeJS.ErrnoException).code ?? "")
    ? "Its certificate is checked under every sslmode. For a private CA, add sslrootcert=FILE to DATABASE_URL."
    : "Check that it is up and that DATABASE_URL is right, or unset that to use the embedded store.";
}

function toEmbedded({ port, password }: EmbeddedAddress): pg.PoolConfig {
  return { host: "127.0.0.1", port, user: "postgres", password, ssl: false, application_name: OWN_APPLICATION };
}

function toServer(url: string): pg.PoolConfig {
  return {
    // pg 8 reads these modes as verify-full, and prints a long warning unless the URL says that itself.
    connectionString: url.includes("uselibpqcompat=true")
      ? url
      : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, "verify-full"),
    onConnect: (client) => client.query(SET_UP_SESSION),
    connectionTimeoutMillis: 10_000,
    // A connection that a router has forgotten would otherwise hold its statement for a quarter of an hour.
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}
