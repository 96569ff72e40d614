import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { z } from "zod";
import { Misuse } from "../base/errors.js";
import { shipped } from "../base/package.js";
import { checked, choices } from "../base/validate.js";
import type { Cues, Game, Noun, Rule } from "../game/game.js";
import type { GameFile } from "../game/schemas.js";
import { checkRules, gameFile } from "../game/schemas.js";
import type { VerbTable } from "../game/verbs.js";
import type { World } from "../game/world.js";
import type { MindSettings } from "../mind/settings.js";
import type { ScheduleSettings } from "../schedule/settings.js";
import type { Folder, JsonObject } from "./files.js";
import { checkFolder, locate, overlay, readConfigFile, readJson } from "./files.js";
import type { ModelsFile } from "./models.js";
import { modelsFile } from "./models.js";
import { refuseRemovedProfileKeys, refuseRemovedTalkKeys } from "./removed.js";
import { readTemplate } from "./template.js";
import { lawFile, profilesFile, thoughtFile } from "./thought.js";

/** The planner's own files in a config folder. A game may read others from the same folder. */
export const PLANNER_FILES = {
  "law.json": lawFile,
  "thought.json": thoughtFile,
  "profiles.json": profilesFile,
  "models.json": modelsFile,
} as const;

/** The ticks between waves for a profile whose `recall_lag` is 0, which embeds before each call anyway. */
const USUAL_WAVE_TICKS = 250;
const USUAL_NOUN: Noun = { one: "character", many: "characters" };
const USUAL_CUES: Cues = {
  alone: "nobody is here",
  near: "is here",
  away: "away",
  reflection: "what other people have done",
};

/** Everything that a planner runs under: what its workers need, what its boundary needs, and two keys of its own. */
export interface Settings extends MindSettings, ScheduleSettings {
  noun: Noun;
  /** The most ticks that may go unsaved before the world pauses. */
  unsavedTicks: number;
}

function read<Schema extends z.ZodType>(
  folder: Folder,
  name: keyof typeof PLANNER_FILES,
  schema: Schema,
  complete?: (merged: JsonObject) => unknown,
): z.output<Schema> {
  checkFolder(folder, Object.keys(PLANNER_FILES));
  return readConfigFile(folder, name, schema, complete);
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
  const models = read(folder, "models.json", modelsFile);
  for (const choice of models.generate.choices) {
    const { adapter } = choice;
    if (adapter === undefined) continue;
    choice.adapter = [folder ?? [], shipped("adapters")]
      .flat()
      .map((place) => resolve(place, adapter))
      .find(existsSync);
    if (!choice.adapter) throw new Misuse(`models.json: there is no adapter ${adapter} in the config folder.`);
  }
  return models;
}

/**
 * Combines the shipped files, the user's folder and what the game brings. A key that is null in the files is the
 * game's.
 */
export function readSettings(
  folder: Folder,
  profileName: string,
  { verbs, rules = [], noun = USUAL_NOUN, wording = {} }: Pick<Game<World>, "verbs" | "rules" | "noun" | "wording">,
): Settings {
  const { retrieval, planning, talk, speech, reflection } = read(folder, "thought.json", thoughtFile, (all) => {
    refuseRemovedTalkKeys(all, locate(folder, "thought.json") ?? "");
    return all;
  });
  // A profile needs only the keys in which it differs from the default one.
  const profiles = read(folder, "profiles.json", profilesFile, (all) => {
    refuseRemovedProfileKeys(all, locate(folder, "profiles.json") ?? "");
    return Object.fromEntries(Object.entries(all).map(([name, own]) => [name, overlay(all.default, own)]));
  });
  const names = Object.keys(profiles);
  const profile = names.includes(profileName) ? profiles[profileName] : undefined;
  if (!profile) throw new Misuse(`there is no profile "${profileName}".${choices(profileName, names)}`);

  const { length, horizon, staleness } = planning;
  const { cues = USUAL_CUES, memories: rewordings = [], scene: phrases } = wording;
  const template = (file: string | null, key: string): string | null => file && readTemplate(folder, file, key);
  const { on: speaks, turns, reply, ...line } = speech;
  const { on: reflects, threshold, question, ...reflecting } = reflection;
  return {
    law: { verbs, rules, length, horizon, staleness: staleness ?? horizon },
    retrieval,
    profile: {
      ...profile,
      limit: profile.limit ?? planning.limit,
      system: template(profile.system, `profiles.json: ${profileName}.system`),
      template: template(profile.template, `profiles.json: ${profileName}.template`),
    },
    line: {
      ...line,
      template: template(line.template, "thought.json: speech.template"),
    },
    reply,
    reflection: {
      ...reflecting,
      template: template(reflecting.template, "thought.json: reflection.template"),
    },
    cues: { ...cues, reflection: question ?? cues.reflection },
    rewordings,
    phrases,
    weights: talk.weights,
    talk: { share: talk.share, speech: speaks, turns, reflection: reflects, threshold },
    waveTicks: profile.recall_lag || USUAL_WAVE_TICKS,
    noun,
    unsavedTicks: planning.unsaved_ticks,
  };
}
