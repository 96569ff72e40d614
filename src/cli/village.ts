import { Fault, Misuse } from "../base/errors.js";
import { readRules, readVillage } from "../config/config.js";
import type { Game } from "../index.js";
import type { Recording } from "../recording/recording.js";
import { mustShareRules } from "../recording/replay.js";
import { type VillageConfig, VillageError } from "../sim/config.js";
import { VILLAGE_VERBS } from "../sim/verbs.js";
import { openVillage, RULES_VERSION, type Village } from "../sim/village.js";

export const VILLAGE = "village";

/** The flags are kept apart from the files, so that a resume needs no flags and an edit to a file still shows. */
export interface Founded {
  seed: number;
  villagers: number;
  village: VillageConfig;
}

/** The village, as a game like any other. */
export function villageGame(
  config: string | undefined,
  flags: { seed?: number; villagers?: number },
): Required<Game<Village, Founded>> {
  const village = readVillage(config);
  const foundedOn = (stored: Founded | undefined): Founded => ({
    seed: flags.seed ?? stored?.seed ?? village.seed,
    villagers: flags.villagers ?? stored?.villagers ?? village.villagers,
    village,
  });
  return {
    game: VILLAGE,
    verbs: VILLAGE_VERBS,
    rules: readRules(config, VILLAGE_VERBS),
    world: villageFrom,
    replays: { version: RULES_VERSION, foundedOn },
  };
}

export function villageFrom(saved: unknown, { village, seed, villagers }: Founded): Village {
  try {
    return openVillage({ ...village, seed, villagers }, saved);
  } catch (error) {
    throw error instanceof VillageError ? new Misuse(error.message) : error;
  }
}

/** The recording's village at tick 0. */
export function villageToReplay(recording: Recording): Village {
  const { game, world } = recording.header.founding;
  if (game !== VILLAGE) throw new Fault(`this world belongs to the game "${game}", and only the village replays here.`);
  mustShareRules(recording, RULES_VERSION);
  return villageFrom(undefined, world as Founded);
}
