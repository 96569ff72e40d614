import { resolve } from "node:path";
import envPaths from "env-paths";
import type { Environment } from "../model.js";

/** Where downloaded models and programs are kept. */
export function cacheDirectory(env: Environment): string {
  return resolve(env.FIRSTLIGHT_CACHE || envPaths("firstlight", { suffix: "" }).cache);
}
