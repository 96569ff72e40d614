import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { type Closer, closingAfter, openCloser } from "../../src/base/closer.js";
import type { Log } from "../../src/base/log.js";
import { placeFrom } from "../../src/config/environment.js";
import type { Purpose } from "../../src/store/embedded/host.js";
import { openStore, type Store } from "../../src/store/store.js";
import { type StandIn, type StandInOptions, startStandIn } from "./stand-in.js";

declare module "vitest" {
  interface ProvidedContext {
    backEnds: string[];
  }
}

/** "embedded", "postgres", or "redis", which is Postgres with its queue on Redis. */
export const BACK_ENDS = inject("backEnds");

/** However slow the machine, nothing goes stale unless a test wants it to. */
export const NEVER_STALE = { planning: { staleness: 1_000_000 } };

/** A place for one world, with a stand-in for its model server. */
export interface Site {
  folder: string;
  data: string;
  config: string;
  env: Record<string, string>;
  model: StandIn;
  closer: Closer;
  /** Keeps its lines in `logged`. */
  log: Log;
  logged: string[];
  configure(file: string, settings: object): void;
  /** The store, open until the site closes. */
  open(purpose: Purpose): Promise<Store>;
  /** Opens the store for one piece of work. */
  visit<Result>(work: (store: Store) => Promise<Result>): Promise<Result>;
}

export interface SiteOptions {
  model?: StandInOptions;
  /** In place of the shared ones. */
  servers?: { postgres: string; redis?: string };
  /** Leaves the embedded store to be created. */
  bare?: boolean;
  /** For a site that outlives one test. */
  closer?: Closer;
}

/** The folder to name, if the site's world is in one. A named folder would win over its DATABASE_URL. */
export function dataOf({ data, env }: Site): string | undefined {
  return env.DATABASE_URL ? undefined : data;
}

export function dataFlag(site: Site): string[] {
  return dataOf(site) ? ["--data", site.data] : [];
}

export function closerForTest(): Closer {
  const closer = openCloser();
  onTestFinished(closer.close);
  return closer;
}

export async function openSite(backEnd: string, options: SiteOptions = {}): Promise<Site> {
  const { closer = closerForTest(), servers = inject("servers") } = options;
  const folder = mkdtempSync(join(tmpdir(), "firstlight-site-"));
  closer.defer(() => rmSync(folder, { recursive: true, force: true }));
  const [data, config] = [join(folder, "data"), join(folder, "config")];
  mkdirSync(config);
  const model = closer.adopt(await startStandIn(options.model));
  const env: Site["env"] = { OLLAMA_HOST: model.url };
  if (backEnd !== "embedded") env.DATABASE_URL = await newDatabase(servers.postgres);
  else if (!options.bare) cpSync(inject("blankStore"), data, { recursive: true });
  if (backEnd === "redis" && servers.redis) env.REDIS_URL = servers.redis;

  const logged: string[] = [];
  const keep = (line: string): void => void logged.push(line);
  const site: Site = {
    ...{ folder, data, config, env, model, closer, logged, log: { info: keep, warn: keep } },
    configure: (file, settings) => writeFileSync(join(config, file), JSON.stringify(settings)),
    open: async (purpose) => closer.adopt(await openStore(placeFrom(dataOf(site), env), purpose)),
    visit: (work) =>
      closingAfter(async (own) => work(own.adopt(await openStore(placeFrom(dataOf(site), env), "visit")))),
  };
  site.configure("thought.json", NEVER_STALE);
  return site;
}

export async function newDatabase(server: string): Promise<string> {
  const name = `world_${randomBytes(6).toString("hex")}`;
  const client = new pg.Client(server);
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return new URL(name, server).href;
}
