import { existsSync } from "node:fs";
import pg from "pg";
import { Fault, messageOf } from "../fault.js";
import { databaseIn, type Embedded, openEmbedded, type Purpose } from "./embedded/host.js";
import { keepUp } from "./embedded/upkeep.js";
import { migrate } from "./migrate.js";
import { inTransaction, type Sql, sqlOn } from "./sql.js";
import { dismissWorkers } from "./worker.js";

/** Where a world is kept. With no `databaseUrl`, it is in PGlite under `data`. */
export interface Place {
  data: string;
  databaseUrl?: string;
  redisUrl?: string;
}

export interface Store {
  sql: Sql;
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  pool: pg.Pool;
  /** The directory or the server, in words that hold no password. */
  where: string;
  embedded: boolean;
  /** Aborted, with a `Fault`, if the embedded store dies. A server that is away may come back, so it never aborts this. */
  lost: AbortSignal;
  close(): Promise<void>;
}

export function noWorld(where: string): Fault {
  return new Fault(`there is no world in ${where}. Start one with the run command, or pass its --data.`);
}

/** Opens the store and brings its schema up to date. Only a run may create one. */
export async function openStore({ data, databaseUrl }: Place, purpose: Purpose): Promise<Store> {
  const where = databaseUrl ? `Postgres at ${new URL(databaseUrl).host}` : data;
  if (!databaseUrl && purpose === "visit" && !existsSync(databaseIn(data))) throw noWorld(where);
  const embedded = databaseUrl ? undefined : await openEmbedded(data, purpose);
  const pool = new pg.Pool(embedded ? throughDoor(embedded) : toServer(databaseUrl));
  // A dropped connection also fails its next statement, which is where it is dealt with.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  const sql = sqlOn(pool);
  const stopUpkeep = embedded?.owned ? keepUp(sql) : ignore;
  const store: Store = {
    sql,
    transaction: (work) => inTransaction(pool, work),
    pool,
    where,
    embedded: embedded !== undefined,
    lost: embedded?.lost ?? new AbortController().signal,
    close: async () => {
      stopUpkeep();
      await Promise.all([pool.end(), embedded?.close()]);
    },
  };
  try {
    await store.transaction(migrate);
    if (embedded?.owned) await dismissWorkers(sql);
    return store;
  } catch (error) {
    await store.close();
    throw (
      embedded?.lost.reason ?? (error instanceof Fault ? error : new Fault(`cannot open ${where}: ${explain(error)}`))
    );
  }
}

function throughDoor({ door }: Embedded): pg.PoolConfig {
  return { host: "127.0.0.1", port: door.port, user: "postgres", password: door.password, ssl: false };
}

function toServer(connectionString: string | undefined): pg.PoolConfig {
  return { connectionString, options: "-c search_path=public,bullmq", connectionTimeoutMillis: 5000, keepAlive: true };
}

function explain(error: unknown): string {
  const cause = messageOf(error);
  if (cause.includes('extension "vector"'))
    return `${cause}. Install pgvector there, and run CREATE EXTENSION vector as a superuser.`;
  return `${cause}. Check that it is up and that DATABASE_URL is right, or unset that to use the embedded store.`;
}
