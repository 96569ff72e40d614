import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import which from "which";
import { cacheDirectory } from "../../src/models/weights/cache.js";

/** The password of every server here. No output and no row may ever hold it. */
export const PASSWORD = "correct-horse-battery";

const NOBODY = 65534;
/** Postgres refuses to be root, and nobody else can read root's own cache. */
const asRoot = process.getuid?.() === 0;
const PREFIX = join(asRoot ? "/var/cache/firstlight" : cacheDirectory(process.env), "test-servers");
const unprivileged = asRoot ? { uid: NOBODY, gid: NOBODY } : {};

export interface Server {
  url: string;
  /** As a crash does, with no goodbye. */
  kill(): Promise<void>;
  /** Starts it again, on the same port. */
  start(): Promise<void>;
  close(): Promise<void>;
}

/** The path of one of Postgres's or Redis's programs: conda-forge's, unless PATH has both servers and pgvector. */
export function program(name: string): string {
  if (!existsSync(join(PREFIX, "bin", "redis-server"))) {
    const [config, redis] = ["pg_config", "redis-server"].map((one) => which.sync(one, { nothrow: true }));
    const folder = (flag: string): string => execFileSync(config as string, [flag], { encoding: "utf8" }).trim();
    if (config && redis && existsSync(join(folder("--sharedir"), "extension", "vector.control"))) {
      return name === "redis-server" ? redis : join(folder("--bindir"), name);
    }
    const conda = which.sync("micromamba", { nothrow: true });
    if (!conda) throw new Error("these tests need Postgres with pgvector and Redis on PATH, or micromamba to get them");
    const packages = ["postgresql=18", "pgvector", "redis-server"];
    execFileSync(conda, ["create", "--quiet", "--yes", "--prefix", PREFIX, "--channel", "conda-forge", ...packages]);
  }
  return join(PREFIX, "bin", name);
}

export async function startPostgres(): Promise<Server> {
  const home = mkdtempSync(join(tmpdir(), "firstlight-postgres-"));
  if (asRoot) chownSync(home, NOBODY, NOBODY);
  writeFileSync(join(home, "password"), PASSWORD, { mode: 0o644 });
  const options = { ...unprivileged, cwd: home };
  const login = ["--username=firstlight", "--auth=scram-sha-256", "--pwfile=password"];
  execFileSync(program("initdb"), ["data", "--no-sync", "--encoding=UTF8", "--locale=C", ...login], options);
  const port = await getPort({ host: "127.0.0.1" });
  // Several test files share one server, so it allows more connections than the default 100.
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F", "-N", "400"];
  const url = `postgres://firstlight:${PASSWORD}@127.0.0.1:${port}/postgres`;
  // SIGQUIT is Postgres's own crash: every process ends at once, and the next start recovers from the log.
  return keep({ name: "postgres", args, options, ready: "ready to accept connections", crash: "SIGQUIT", url });
}

/** It keeps nothing on disk, so it always starts empty. */
export async function startRedis(...settings: string[]): Promise<Server> {
  const options = { cwd: mkdtempSync(join(tmpdir(), "firstlight-redis-")) };
  const port = await getPort({ host: "127.0.0.1" });
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", PASSWORD, ...settings];
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  return keep({ name: "redis-server", args, options, ready: "Ready to accept connections", crash: "SIGKILL", url });
}

interface Recipe {
  name: string;
  args: string[];
  options: SpawnOptions & { cwd: string };
  /** What it prints once it serves. */
  ready: string;
  crash: NodeJS.Signals;
  url: string;
}

async function keep({ name, args, options, ready, crash, url }: Recipe): Promise<Server> {
  const server: Server = {
    url,
    kill: async () => {},
    start: async () => {
      const child = spawn(program(name), args, { ...options, env: { ...process.env, LC_ALL: "C" }, stdio: "pipe" });
      const exited = once(child, "exit");
      const end = (): boolean => child.kill(crash);
      process.once("exit", end);
      server.kill = async () => {
        process.off("exit", end);
        end();
        await exited;
      };
      let said = "";
      await new Promise<void>((resolve, reject) => {
        const hear = (bytes: Buffer): void => {
          said = said.slice(-2000) + bytes;
          if (said.includes(ready)) resolve();
        };
        child.stdout.on("data", hear);
        child.stderr.on("data", hear);
        exited.then(() => reject(new Error(`${name} did not start: ${said}`)), reject);
      });
    },
    close: async () => {
      await server.kill();
      rmSync(options.cwd, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await server.start();
  return server;
}
