import { expect, it, onTestFinished, vi } from "vitest";
import { placeFrom } from "../../src/config/environment.js";
import { openPlanner, replay } from "../../src/index.js";
import { openSite } from "../support/site.js";
import { yard } from "../support/yard.js";

it("takes a named folder over the servers in the environment, and those over the usual folder", () => {
  const env = { DATABASE_URL: "postgres://localhost/app", REDIS_URL: "redis://localhost" };
  expect(placeFrom("save1", env)).toEqual({ data: "save1" });
  expect(placeFrom("save1", { REDIS_URL: env.REDIS_URL })).toEqual({ data: "save1" });
  expect(placeFrom(undefined, env)).toMatchObject({ databaseUrl: env.DATABASE_URL, redisUrl: env.REDIS_URL });
});

it("leaves a program's own DATABASE_URL alone, and says where the world is", async () => {
  const { data, log, logged } = await openSite("embedded");
  vi.stubEnv("DATABASE_URL", "not ours");
  onTestFinished(() => void vi.unstubAllEnvs());
  await (await openPlanner(yard, { data, log, worker: false })).close();
  expect(logged).toContain(`the world is kept in ${data}, and not at DATABASE_URL`);

  const from = process.cwd();
  process.chdir(data);
  onTestFinished(() => process.chdir(from));
  await expect(replay(yard as never)).rejects.toThrow("there is no world in .firstlight");
  await expect(openPlanner(yard, { env: process.env })).rejects.toThrow("DATABASE_URL is not a URL");
});
