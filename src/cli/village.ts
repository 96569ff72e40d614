import { readRules } from "../config/config.js";
import type { Folder } from "../config/files.js";
import { checkFolder, locate, readConfigFile, readText } from "../config/files.js";
import type { Recording } from "../recording/recording.js";
import { worldToReplay } from "../recording/replay.js";
import type { VillageConfig } from "../sim/config.js";
import type { VillageGame } from "../sim/game.js";
import { villageOf } from "../sim/game.js";
import { castFile, importanceFile, villageFile } from "../sim/settings.js";
import { VILLAGE_VERBS } from "../sim/verbs.js";
import type { Village } from "../sim/village.js";

// Reads the village's files from a config folder. The village itself does no I/O.

export const VILLAGE_FILES = {
  "village.json": villageFile,
  "cast.json": castFile,
  "importance.json": importanceFile,
} as const;

const MAP_FILE = "map.txt";

export function readVillage(folder: Folder): VillageConfig {
  checkFolder(folder, [...Object.keys(VILLAGE_FILES), MAP_FILE]);
  const village = readConfigFile(folder, "village.json", villageFile);
  const { cast } = readConfigFile(folder, "cast.json", castFile);
  const map = locate(folder, MAP_FILE);
  return {
    ...village,
    villagers: village.villagers ?? cast.length,
    cast,
    importance: readConfigFile(folder, "importance.json", importanceFile),
    map: map ? readText(map) : null,
  };
}

export function villageGame(folder: Folder, flags: { seed?: number; villagers?: number } = {}): VillageGame {
  const shippedCast = locate(folder, "cast.json") === locate(undefined, "cast.json");
  return villageOf(readVillage(folder), readRules(folder, VILLAGE_VERBS), { ...flags, shippedCast });
}

/** The recording's village at tick 0. It is made from the recording's own settings, whatever the config says. */
export function villageToReplay(recording: Recording): Village {
  return worldToReplay(recording, villageGame(undefined));
}
