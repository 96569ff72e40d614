import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { Redis } from "ioredis";
import { describe, expect, inject, it } from "vitest";
import { finish, start } from "../support/command.js";
import { PASSWORD, startPostgres, startRedis } from "../support/servers.js";
import { closerForTest, openSite } from "../support/site.js";
import { expectSound } from "../support/sound.js";
import { startStandIn } from "../support/stand-in.js";
import { sociable, written } from "../support/villager-script.js";

const RUN = "run --villagers 8 --pace 100";
const model = { answer: sociable, delayMs: 20 };

it("rebuilds the queue when Redis comes back empty, and stops cleanly while it is away", async () => {
  const closer = closerForTest();
  const redis = closer.adopt(await startRedis());
  const site = await openSite("redis", { closer, model, servers: { ...inject("servers"), redis: redis.url } });
  const run = start(site, RUN);
  await run.moreRows(5);
  // While one call is held, the jobs behind it are in Redis alone.
  let release = (): void => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  let holding = false;
  site.model.script((asked) => {
    holding = true;
    return held.then(() => sociable(asked));
  });
  await expect.poll(() => holding).toBe(true);
  await redis.kill();
  await run.says(/Redis at 127\.0\.0\.1:\d+ is away/);
  await redis.start();
  await run.says("is back");
  await run.says("enqueued again from the store");
  release();
  await run.moreRows(20);

  await redis.kill();
  await run.says(/is back.*is away/s);
  expect(await run.stop("SIGINT"), run.said).toBe(0);
  await site.visit((store) => expectSound(store, run.rows()));
});

it("names a Redis that is full, and goes on when it has room", async () => {
  const closer = closerForTest();
  const { url } = closer.adopt(await startRedis());
  const site = await openSite("redis", { closer, model, servers: { ...inject("servers"), redis: url } });
  const redis = new Redis(url);
  closer.defer(() => redis.disconnect());
  const run = start(site, RUN);
  await run.moreRows(1);
  await redis.config("SET", "maxmemory", 1);
  await run.says(/Redis is full.*Raise its maxmemory/);
  await redis.config("SET", "maxmemory", 0);
  await run.moreRows(20);
  expect(await run.stop("SIGINT"), run.said).toBe(0);
  await site.visit((store) => expectSound(store, run.rows()));
});

describe.each(["postgres", "redis"])("with the queue on %s", (backEnd) => {
  it("keeps unsaved work while Postgres is away, pauses when the buffer is full, and goes on", async () => {
    const closer = closerForTest();
    const postgres = closer.adopt(await startPostgres());
    const site = await openSite(backEnd, { closer, model, servers: { ...inject("servers"), postgres: postgres.url } });
    site.configure("thought.json", { planning: { staleness: 1_000_000, unsaved_ticks: 200 } });
    const run = start(site, RUN);
    await run.moreRows(5);
    await postgres.kill();
    await run.says(/Postgres at 127\.0\.0\.1:\d+ is away/);
    await run.says("the world is paused at tick");
    await postgres.start();
    await run.says("is back, and nothing was lost");
    await run.moreRows(20);
    expect((await finish(site, RUN, 1)).said).toContain("is already running");

    // Ctrl-C waits for the database, so that not even the last ticks are dropped.
    await postgres.kill();
    await run.says(/nothing was lost.*is away/s);
    run.child.kill("SIGINT");
    await run.says("still saving");
    await postgres.start();
    expect(await run.ended, run.said).toBe(0);
    await site.visit((store) => expectSound(store, run.rows()));
  });

  it("gives a killed worker's job to the other, and names the one that died", async () => {
    const site = await openSite(backEnd, { model });
    const run = start(site, `${RUN} --no-worker`);
    await run.says("founded");
    const stuck = site.closer.adopt(await startStandIn({ answer: () => ({ fault: "hang" }) }));
    const doomed = start(site, "worker", { OLLAMA_HOST: stuck.url });
    await expect.poll(() => stuck.generated.length).toBe(1);
    const survivor = start(site, "worker");
    await run.moreRows(3);
    await doomed.stop("SIGKILL");
    await run.says(`worker ${/ as (\S+)/.exec(doomed.said)?.[1]} has gone silent`);
    await expect
      .poll(() => site.model.generated.map(({ options }) => options.seed))
      .toContain(stuck.generated[0]?.options.seed);
    await expect.poll(() => new Set(run.rows().map(({ villager }) => villager)).size).toBe(8);

    const { workers } = JSON.parse((await finish(site, "report --json")).stdout);
    expect(workers).toMatchObject([{ alive: false }, { alive: true, plans_a_minute: expect.any(Number) }]);
    expect([await survivor.stop("SIGINT"), await run.stop("SIGINT")]).toEqual([0, 0]);
    await site.visit((store) => expectSound(store, run.rows()));
  });
});

it("has a worker of its own process say that Postgres is away, and store the answer that it held", async () => {
  const closer = closerForTest();
  const postgres = closer.adopt(await startPostgres());
  const site = await openSite("postgres", { closer, servers: { postgres: postgres.url } });
  const run = start(site, `${RUN} --no-worker`);
  await run.says("founded");
  site.model.script(async (asked) => {
    if (site.model.generated.length > 1) return sociable(asked);
    await postgres.kill();
    return written({ verb: "wait", reason: "it was held" });
  });
  const worker = start(site, "worker");
  await worker.says(/Postgres at \S+ is away/);
  await postgres.start();
  await worker.says("is back");
  await run.says("it was held");
  await run.moreRows(10);
  expect([await worker.stop("SIGINT"), await run.stop("SIGINT")]).toEqual([0, 0]);
  await site.visit((store) => expectSound(store, run.rows()));
});

it("goes on after a network that went silent and then dropped its connections, though Postgres still holds them", async () => {
  const site = await openSite("postgres", { model });
  const direct = new URL(site.env.DATABASE_URL as string);
  const links: [near: Socket, far: Socket][] = [];
  let silent = false;
  const relay = createServer((near) => {
    const far = connect(Number(direct.port), "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {});
    links.push([near, far]);
    if (!silent) near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  site.closer.defer(() => {
    relay.close();
    for (const socket of links.flat()) socket.destroy();
  });
  const DATABASE_URL = Object.assign(new URL(direct), { port: String((relay.address() as AddressInfo).port) }).href;
  const run = start(site, RUN, { DATABASE_URL });
  await run.moreRows(5);

  silent = true;
  for (const [near, far] of links) near.unpipe(far) && far.unpipe(near);
  await run.says(/Postgres at \S+ (has not answered|is away)/);
  silent = false;
  for (const [near] of links) near.resetAndDestroy();
  await run.says("is back, and nothing was lost");
  await run.moreRows(20);
  expect(await run.stop("SIGINT"), run.said).toBe(0);
  await site.visit((store) => expectSound(store, run.rows()));
});

it("names a server that refuses its password or is not there, and repeats no password", async () => {
  const site = await openSite("redis");
  const closed = await startStandIn();
  await closed.close();
  for (const [name, words] of [
    ["DATABASE_URL", "cannot open Postgres at"],
    ["REDIS_URL", "cannot reach Redis at"],
  ] as const) {
    for (const change of [{ password: `${PASSWORD}-not` }, { port: String(closed.port) }]) {
      const env = { [name]: Object.assign(new URL(site.env[name] as string), change).href };
      expect((await finish(site, RUN, 1, env)).said).toMatch(new RegExp(`^error: ${words} .*${name}.*\n$`));
    }
  }
});

it("has the doctor find a Redis that may evict jobs", async () => {
  const site = await openSite("redis");
  const { url } = site.closer.adopt(await startRedis("--maxmemory-policy", "allkeys-lru"));
  expect((await finish(site, "doctor", 1, { REDIS_URL: url })).stdout).toMatch(
    /FAIL queue .*Set maxmemory-policy to noeviction/,
  );
});
