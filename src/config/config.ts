import type { z } from "zod";
import { Misuse } from "../base/errors.js";
import { checked, choices } from "../base/validate.js";
import type { Rule } from "../game/game.js";
import { checkRules, type GameFile, gameFile } from "../game/schemas.js";
import type { VerbTable } from "../game/verbs.js";
import type { MindSettings } from "../mind/settings.js";
import type { Script } from "../schedule/plans.js";
import type { Policy } from "../schedule/scheduler.js";
import type { VillageConfig } from "../sim/config.js";
import { castFile, importanceFile, villageFile } from "../sim/settings.js";
import { checkFolder, type Folder, locate, overlay, readJson, readSettings, readText, type Settings } from "./files.js";
import { type ModelsFile, modelsFile } from "./models.js";
import { readTemplate } from "./template.js";
import { lawFile, profilesFile, thoughtFile } from "./thought.js";

export const SETTINGS_FILES = {
  "village.json": villageFile,
  "cast.json": castFile,
  "importance.json": importanceFile,
  "law.json": lawFile,
  "thought.json": thoughtFile,
  "profiles.json": profilesFile,
  "models.json": modelsFile,
} as const;

const MAP_FILE = "map.txt";
/** For a profile that never lets recall lag, and so embeds as it goes. */
const USUAL_WAVE_TICKS = 250;

/** All that a planner runs under. */
export interface Conduct {
  profile: string;
  thinking: MindSettings;
  script: Script;
  policy: Policy;
  unsavedTicks: number;
}

function read<Schema extends z.ZodType>(
  folder: Folder,
  name: keyof typeof SETTINGS_FILES,
  schema: Schema,
  complete?: (merged: Settings) => unknown,
): z.output<Schema> {
  checkFolder(folder, [...Object.keys(SETTINGS_FILES), MAP_FILE]);
  return readSettings(folder, name, schema, complete);
}

export function readVillage(folder: Folder): VillageConfig {
  const village = read(folder, "village.json", villageFile);
  const { cast } = read(folder, "cast.json", castFile);
  const map = locate(folder, MAP_FILE);
  return {
    ...village,
    villagers: village.villagers ?? cast.length,
    cast,
    importance: read(folder, "importance.json", importanceFile),
    map: map ? readText(map) : null,
  };
}

export function readRules(folder: Folder, verbs: VerbTable): Rule[] {
  const { rules } = read(folder, "law.json", lawFile);
  checkRules(rules, verbs, locate(folder, "law.json") ?? "law.json");
  return rules;
}

export function readGame(path: string): GameFile {
  const game = checked(gameFile, readJson(path), path);
  checkRules(game.rules, game.verbs, path);
  return game;
}

export function readModels(folder: Folder): ModelsFile {
  return read(folder, "models.json", modelsFile);
}

export function readConduct(folder: Folder, profileName: string, verbs: VerbTable, rules: readonly Rule[]): Conduct {
  const { retrieval, planning, talk, speech, reflection } = read(folder, "thought.json", thoughtFile);
  // A profile needs only the keys in which it differs from the default one.
  const profiles = read(folder, "profiles.json", profilesFile, (all) =>
    Object.fromEntries(Object.entries(all).map(([name, own]) => [name, overlay(all.default, own)])),
  );
  const names = Object.keys(profiles);
  const profile = names.includes(profileName) ? profiles[profileName] : undefined;
  if (!profile) throw new Misuse(`there is no profile "${profileName}".${choices(profileName, names)}`);

  const { length, horizon, staleness } = planning;
  const law = { verbs, rules, length, horizon, staleness: staleness ?? horizon };
  const template = (file: string, key: string): string => readTemplate(folder, file, key);
  const { on: speaks, turns, ...line } = speech;
  const { on: reflects, threshold, ...reflecting } = reflection;
  return {
    profile: profileName,
    thinking: {
      law,
      retrieval,
      profile: {
        ...profile,
        limit: profile.limit ?? planning.limit,
        system: profile.system && template(profile.system, `profiles.json: ${profileName}.system`),
        template: template(profile.template, `profiles.json: ${profileName}.template`),
      },
      line: { ...line, template: template(line.template, "thought.json: speech.template") },
      reflection: { ...reflecting, template: template(reflecting.template, "thought.json: reflection.template") },
    },
    script: { law, weights: talk.weights },
    policy: {
      law,
      talk: { share: talk.share, speech: speaks, turns, reflection: reflects, threshold },
      waveTicks: profile.recall_lag || USUAL_WAVE_TICKS,
    },
    unsavedTicks: planning.unsaved_ticks,
  };
}
