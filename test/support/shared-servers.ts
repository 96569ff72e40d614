import type { TestProject } from "vitest/node";
import { closingOnFailure, openCloser } from "../../src/base/closer.js";
import { startPostgres, startRedis } from "./servers.js";

declare module "vitest" {
  interface ProvidedContext {
    servers: { postgres: string; redis: string };
  }
}

/** One Postgres and one Redis for every test that leaves them standing. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const closer = openCloser();
  await closingOnFailure(closer, async () => {
    const postgres = closer.adopt(await startPostgres()).url;
    project.provide("servers", { postgres, redis: closer.adopt(await startRedis()).url });
  });
  return closer.close;
}
