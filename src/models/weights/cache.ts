import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import type { z } from "zod";
import type { Environment } from "../model.js";

/** Weights on disk. */
export interface WeightsFile {
  path: string;
  sha256: string;
}

/** Where downloaded models and programs are kept. */
export function cacheDirectory(env: Environment): string {
  return resolve(env.FIRSTLIGHT_CACHE || envPaths("firstlight", { suffix: "" }).cache);
}

/** A path among the downloaded weights. A slash in a part is escaped, since some parts come from the hub. */
export function weightsPath(env: Environment, ...parts: string[]): string {
  return join(cacheDirectory(env), "weights", ...parts.map((part) => encodeURIComponent(part.replaceAll("/", "--"))));
}

export function downloadPath(env: Environment, repo: string, commit: string, file: string): string {
  return weightsPath(env, repo, `${commit}-${file}`);
}

export async function sizeOf(path: string): Promise<number | undefined> {
  return (await stat(path).catch(() => undefined))?.size;
}

export async function sha256Of(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

/** Reads a JSON file of the cache. One that is missing or damaged is a cache miss. */
export function readRecord<T>(path: string, shape: z.ZodType<T>): Promise<T | undefined> {
  return readFile(path, "utf8")
    .then((text) => shape.parse(JSON.parse(text)))
    .catch(() => undefined);
}
