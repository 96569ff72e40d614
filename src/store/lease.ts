import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { Fault } from "../base/errors.js";
import type { Sql } from "./sql.js";
import { NOTIFY_CHANNEL } from "./tables/pending.js";

/** The two keys of the advisory lock that a run holds. */
const [CLASS, RUN] = [2400, 1];

/** A run's own connection. It holds the lock that stops a second run, and listens for jobs that end. */
export interface Lease {
  /** `about` is "workers" when one has changed its status, and empty when a request has ended. */
  onNotify: (about: string | undefined) => void;
  /** Takes the lease again if its connection was lost. */
  renew(): Promise<void>;
  release(): void;
}

export async function takeLease(store: { pool: pg.Pool; where: string }): Promise<Lease> {
  let held: pg.PoolClient | undefined;
  let locked = false;
  const release = (): void => {
    held?.release(true);
    held = undefined;
    locked = false;
  };
  // Not getting the lock is no error here. Our own lost connection may still hold it, and each save checks that this
  // run owns the world.
  const renew = async (): Promise<void> => {
    if (locked) return;
    try {
      if (!held) {
        const client = await store.pool.connect();
        held = client;
        client.on("error", () => held === client && release());
        client.on("notification", ({ channel, payload }) => channel === NOTIFY_CHANNEL && lease.onNotify(payload));
        await client.query(`LISTEN ${NOTIFY_CHANNEL}`);
      }
      const taken = await held?.query(`SELECT pg_try_advisory_lock(${CLASS}, ${RUN}) AS locked`);
      locked = held !== undefined && taken?.rows[0].locked;
    } catch (error) {
      release();
      throw error;
    }
  };
  const lease: Lease = { onNotify: () => {}, renew, release };

  // The server may take a moment to notice that the last run was killed.
  for (let tries = 0; tries < 20; tries++) {
    await renew();
    if (locked) return lease;
    await sleep(100);
  }
  release();
  throw new Fault(`the world in ${store.where} is already running. Stop that run, or use another database.`);
}

export async function isLeased(sql: Sql): Promise<boolean> {
  const holders = await sql(
    `SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = ${CLASS} AND objid = ${RUN}
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
  );
  return holders.length > 0;
}
