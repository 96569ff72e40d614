import type { Noun } from "../game/game.js";
import type { MindSettings } from "../mind/settings.js";
import type { ScheduleSettings } from "../schedule/settings.js";

/** All the settings of a run, as it stores them. Runs of release 0.1.0 stored none of the schedule's but the law. */
export type RunSettings = MindSettings & Partial<ScheduleSettings> & { noun: Noun; lockstep?: boolean };
