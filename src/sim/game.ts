import type { Game, Rule } from "../game/game.js";
import type { Edit } from "../game/outside.js";
import type { VillageConfig } from "./config.js";
import { verbsAt } from "./verbs.js";
import type { Village } from "./village.js";
import { openVillage, RULES_VERSION } from "./village.js";
import { VILLAGE_WORDING } from "./wording.js";

export const VILLAGE = "village";

/** The flags are kept apart from the files, so that a resume needs no flags and an edit to a file still shows. */
export interface Founded {
  seed: number;
  villagers: number;
  village: VillageConfig;
}

export type VillageGame = Required<Game<Village, Founded>>;

/** The village, as a game like any other. `flags` override the config's seed and size in a new world. */
export function villageOf(
  village: VillageConfig,
  rules: readonly Rule[],
  flags: { seed?: number; villagers?: number; shippedCast?: boolean },
): VillageGame {
  const foundedOn = (stored: Founded | undefined): Founded => {
    if (!stored) return { seed: flags.seed ?? village.seed, villagers: flags.villagers ?? village.villagers, village };
    // A change to the cast comes as an edit, and so does the change of size that goes with it.
    const added = flags.shippedCast ? 0 : village.cast.length - stored.village.cast.length;
    const size = (now: number | undefined, was: number): number =>
      now === undefined || now === was + added ? was : now;
    return {
      seed: flags.seed ?? stored.seed,
      villagers: size(flags.villagers, stored.villagers),
      village: { ...village, villagers: size(village.villagers, stored.village.villagers), cast: stored.village.cast },
    };
  };
  // A release may rewrite the shipped cast. That is no edit by the user, so a stored village keeps its people.
  const editFor = (world: Village): Edit | undefined => (flags.shippedCast ? undefined : world.editFor(village.cast));
  return {
    game: VILLAGE,
    verbs: verbsAt(village.body.stride),
    rules,
    noun: { one: "villager", many: "villagers" },
    wording: VILLAGE_WORDING,
    world: villageFrom,
    replays: { version: RULES_VERSION, foundedOn, editFor },
  };
}

export function villageFrom(saved: unknown, { village, seed, villagers }: Founded): Village {
  return openVillage({ ...village, seed, villagers }, saved);
}
