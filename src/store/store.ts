import { existsSync } from "node:fs";
import type pg from "pg";
import { openCloser } from "../base/closer.js";
import { Fault, messageOf } from "../base/errors.js";
import { databaseIn, openEmbedded, type Purpose } from "./embedded/host.js";
import { startMaintenance } from "./embedded/maintenance.js";
import { migrate } from "./migrate.js";
import { connectionAdvice, openPool } from "./pool.js";
import { inTransaction, type Sql, sqlOn } from "./sql.js";
import { dismissWorkers } from "./tables/worker.js";

/** Where a world is kept. With no `databaseUrl`, it is in PGlite under `data`. */
export interface Place {
  data: string;
  databaseUrl?: string;
  redisUrl?: string;
}

/** How another thread reaches an open store. It holds a password, so never log it. */
export interface StoreAddress extends Pick<Store, "where" | "embedded" | "queue"> {
  server: Parameters<typeof openPool>[0];
}

export interface Store {
  address: StoreAddress;
  sql: Sql;
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  pool: pg.Pool;
  /** The directory or the server, in words that hold no password. */
  where: string;
  embedded: boolean;
  /** Where this process looks for the jobs. */
  queue: "Postgres" | "Redis";
  /**
   * Aborted, with a `Fault`, if the embedded store dies. It is never aborted for a Postgres server, which may come
   * back.
   */
  lost: AbortSignal;
  close(): Promise<void>;
}

export function noWorld(where: string): Fault {
  return new Fault(`there is no world in ${where}. Start one with the run command, or pass its --data.`);
}

/** Connects to a store that is already open and migrated. */
export function connectStore(address: StoreAddress): Store {
  const { server, ...facts } = address;
  const { pool, end } = openPool(server);
  return {
    ...facts,
    address,
    pool,
    sql: sqlOn(pool),
    transaction: (work) => inTransaction(pool, work),
    lost: new AbortController().signal,
    close: end,
  };
}

/** Opens the store and brings its schema up to date. Only a run may create one. */
export async function openStore({ data, databaseUrl, redisUrl }: Place, purpose: Purpose): Promise<Store> {
  const where = databaseUrl ? `Postgres at ${new URL(databaseUrl).host}` : data;
  if (!databaseUrl && purpose === "visit" && !existsSync(databaseIn(data))) throw noWorld(where);
  const embedded = databaseUrl ? undefined : await openEmbedded(data, purpose);
  const server = embedded?.address ?? (databaseUrl as string);
  const connected = connectStore({
    server,
    where,
    embedded: embedded !== undefined,
    queue: redisUrl ? "Redis" : "Postgres",
  });
  const rethrow = embedded?.rethrow ?? ((error: unknown): Promise<never> => Promise.reject(error));
  const sql: Sql = <Row>(text: string, values?: readonly unknown[]) => connected.sql<Row>(text, values).catch(rethrow);
  const stopMaintenance = embedded?.owned ? startMaintenance(sql) : undefined;

  const closer = openCloser();
  if (embedded) closer.adopt(embedded);
  closer.adopt(connected);
  closer.defer(() => stopMaintenance?.());
  const store: Store = {
    ...connected,
    sql,
    transaction: (work) => connected.transaction(work).catch(rethrow),
    lost: embedded?.lost ?? connected.lost,
    close: closer.close,
  };
  try {
    await store.transaction(migrate);
    if (embedded?.owned) await dismissWorkers(sql);
    return store;
  } catch (error) {
    await store.close().catch(() => {});
    throw (
      embedded?.lost.reason ?? (error instanceof Fault ? error : new Fault(`cannot open ${where}: ${explain(error)}`))
    );
  }
}

function explain(error: unknown): string {
  const cause = messageOf(error);
  if (cause.includes('extension "vector"'))
    return `${cause}. Install pgvector there, and run CREATE EXTENSION vector as a superuser.`;
  if (cause.includes('"halfvec"'))
    return `${cause}. Install pgvector 0.7 or later there, and run ALTER EXTENSION vector UPDATE as a superuser.`;
  return `${cause}. ${connectionAdvice(error)}`;
}
