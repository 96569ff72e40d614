import { closeSync, mkdirSync, openSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { ModelFailure } from "../failure.js";
import { ollamaAddress } from "../http/address.js";
import { Endpoint } from "../http/endpoint.js";
import type { Environment } from "../model.js";
import { oneLine } from "../one-line.js";
import { cacheDirectory } from "../weights/cache.js";
import { listInstalled } from "./api.js";
import { spawnSupervised } from "./supervised.js";

const START_MS = 60_000;
const POLL_MS = 15;
const LOG_LIMIT_BYTES = 5 * 2 ** 20;

export interface Started {
  endpoint: Endpoint;
  stop(): Promise<void>;
}

/** Starts an Ollama of our own, and waits until it answers. */
export async function startOllama(program: string, env: Environment, signal: AbortSignal): Promise<Started> {
  // Not the usual port, where a second Firstlight would borrow a server that vanishes when we stop.
  const host = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  signal.throwIfAborted();
  const settings = { OLLAMA_HOST: host, OLLAMA_MAX_LOADED_MODELS: "1", OLLAMA_NO_CLOUD: "1" };
  const logFile = join(cacheDirectory(env), "ollama.log");
  const log = openLog(logFile);
  const server = spawnSupervised(program, ["serve"], { ...env, ...settings }, log);
  closeSync(log);

  const endpoint = new Endpoint(ollamaAddress(host), env);
  const stop = async (): Promise<void> => void (await Promise.all([endpoint.close(), server.stop()]));
  const giveUp = Date.now() + START_MS;
  while (server.running() && !signal.aborted && Date.now() < giveUp) {
    if (await listInstalled(endpoint, signal).catch(() => false)) return { endpoint, stop };
    await sleep(POLL_MS);
  }
  await stop();
  signal.throwIfAborted();
  const lastWords = oneLine(readFileSync(logFile, "utf8").trim().split("\n").at(-1) || "it said nothing");
  throw new ModelFailure("unreachable", `${program} did not start (${lastWords})`, `Its log is ${logFile}.`);
}

/** Appends, so that a restart keeps the lines about the crash, unless the log has grown large. */
function openLog(file: string): number {
  mkdirSync(dirname(file), { recursive: true });
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return openSync(file, size > LOG_LIMIT_BYTES ? "w" : "a");
}
