import type { Log } from "../base/log.js";
import type { Environment } from "../config/environment.js";
import type { ModelOptions } from "../models/source.js";

/** Which models, and how to get them. */
export type ModelChoice = Pick<ModelOptions, "model" | "embedModel" | "pull" | "deadlineMs" | "confirm" | "progress">;

export interface Surroundings {
  /** The folder of the embedded store. Default `.firstlight`. */
  data?: string;
  /** A folder of settings that differ from the shipped ones. */
  config?: string;
  /** Where DATABASE_URL, REDIS_URL and OLLAMA_HOST are read from. Default `process.env`. */
  env?: Environment;
  /** Default: lines on standard error. */
  log?: Log;
}

export interface PlannerOptions extends Surroundings, ModelChoice {
  profile?: string;
  /** Ticks a second. Default 10. Null asks nobody. */
  pace?: number | null;
  /** False leaves the queue to workers started elsewhere. */
  worker?: boolean;
  /** Schedules either on or off, whatever the config says. */
  talk?: { speech?: boolean; reflection?: boolean };
}
