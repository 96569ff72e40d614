import type { Log } from "../base/log.js";
import { readModels } from "../config/config.js";
import type { Environment } from "../config/environment.js";
import type { MindSettings } from "../mind/settings.js";
import type { ModelOptions } from "../models/source.js";

/** Which models, and how to get them. */
export type ModelChoice = Pick<
  ModelOptions,
  "engine" | "model" | "embedModel" | "pull" | "deadlineMs" | "confirm" | "progress"
>;

export interface Surroundings {
  /** The folder of the embedded store. It wins over any server in `env`. Default `.firstlight`. */
  data?: string;
  /** A folder of settings that differ from the shipped ones. */
  config?: string;
  /**
   * Where OLLAMA_HOST and the like are read from. Default `process.env`. DATABASE_URL and REDIS_URL count only in one
   * that is passed, since a program's own may be for other things.
   */
  env?: Environment;
  /** Default: lines on standard error. */
  log?: Log;
}

export interface PlannerOptions extends Surroundings, ModelChoice {
  /** How to ask for plans: a name in profiles.json. Default `default`. */
  profile?: string;
  /** Ticks a second. Default 10. Null runs as fast as possible, without calling the model. */
  pace?: number | null;
  /**
   * Holds the world, by `full`, until each request is answered, so that the machine's speed changes nothing. It takes the
   * place of a `pace`.
   */
  lockstep?: boolean;
  /** False leaves the queue to workers started elsewhere. */
  worker?: boolean;
  /** Schedules either on or off, whatever the config says. */
  talk?: { speech?: boolean; reflection?: boolean };
}

/** What `openModels` needs, from the user's options and the config folder that they name. */
export function modelOptionsOf(options: ModelChoice & Surroundings, { profile }: MindSettings): ModelOptions {
  const { data: _data, log: _log, config, env = process.env, ...choice } = options;
  const choosingContext = profile.form === "choice" ? profile.context : undefined;
  const ofProfile = { profileEngine: profile.engine, newEngine: profile.new_engine, choosingContext };
  return { ...choice, ...ofProfile, config: readModels(config), env };
}
