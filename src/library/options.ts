import type { Environment } from "../config/environment.js";
import type { Rule } from "../law/rules.js";
import type { VerbTable } from "../law/verbs.js";
import type { World } from "../law/world.js";
import type { Log } from "../log.js";
import type { ModelOptions } from "../models/source.js";

/** What a game brings. */
export interface Game<Own extends World, Founded = null> {
  /** A stored world opens only under the name that founded it. */
  game: string;
  verbs: VerbTable;
  rules?: readonly Rule[];
  /** `saved` is the last `snapshot()`, or undefined in a new world. */
  world(saved: unknown, founded: Founded): Own;
  /**
   * For a game that replays: the version of its rules, and the settings that it is a function of.
   * Those settings, the verbs, the rules and the caps may then never change under a stored world.
   */
  replays?: { version: number; foundedOn(stored: Founded | undefined): Founded };
}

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
  /** Turns either on or off, whatever the config says. */
  talk?: { speech?: boolean; reflection?: boolean };
}
