import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { Fault } from "../fault.js";
import { NEWS_CHANNEL } from "./pending.js";
import type { Store } from "./store.js";

/** A run's own connection. It keeps a second run off the world, and hears when a job has ended. */
export interface Lease {
  onNews: () => void;
  /** Takes the lease again if its connection was lost. */
  renew(): Promise<void>;
  release(): void;
}

export async function takeLease(store: Store): Promise<Lease> {
  let held: pg.PoolClient | undefined;
  const release = (): void => {
    held?.release(true);
    held = undefined;
  };
  const renew = async (): Promise<void> => {
    if (held) return;
    const client = await store.pool.connect();
    held = client;
    client.on("error", () => held === client && release());
    client.on("notification", ({ channel }) => channel === NEWS_CHANNEL && lease.onNews());
    try {
      await lock(client, store.where);
      await client.query(`LISTEN ${NEWS_CHANNEL}`);
    } catch (error) {
      release();
      throw error;
    }
  };
  const lease: Lease = { onNews: () => {}, renew, release };
  await renew();
  return lease;
}

/** The server may take a moment to notice that the last run was killed. */
async function lock(client: pg.PoolClient, where: string): Promise<void> {
  for (let tries = 0; tries < 10; tries++) {
    const { rows } = await client.query("SELECT pg_try_advisory_lock(hashtext('firstlight run')) AS locked");
    if (rows[0].locked) return;
    await sleep(100);
  }
  throw new Fault(`the world in ${where} is already running. Stop that run, or use another database.`);
}
