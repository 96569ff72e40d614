import { Fault, Misuse } from "../base/errors.js";
import { readSettings } from "../config/config.js";
import type { BodyId } from "../game/verbs.js";
import { type Character, nameOf, type View } from "../game/view.js";
import type { Asking } from "../law/request.js";
import type { Scored } from "../mind/recall.js";
import type { MindSettings } from "../mind/settings.js";
import { recordingOf } from "../recording/recording.js";
import { replayTicks } from "../recording/replay.js";
import type { Founding } from "../run/founding.js";
import { readSnapshot } from "../run/state.js";
import { type Founded, VILLAGE, villageFrom } from "../sim/game.js";
import type { Village } from "../sim/village.js";
import { lastAsking, planAskedAt } from "../store/queries/history.js";
import type { Store } from "../store/store.js";
import type { Member } from "../store/tables/cast.js";
import { readRun } from "../store/tables/run.js";
import { readWorld, type WorldRow } from "../store/tables/world.js";
import type { Common } from "./flags.js";
import { table } from "./print.js";
import { villageToReplay } from "./village.js";
import { findVillager } from "./visit.js";

export interface MomentFlags extends Common {
  villager: string;
  at?: number;
  profile?: string;
}

/** One character at one tick, and the settings to ask it under. */
export interface Moment {
  asking: Asking;
  settings: MindSettings;
  /** Where recall stopped, if the character really was asked for a plan at this tick. */
  through?: number;
  /** How many memories it was shown then, if the context held no more. */
  most?: number;
}

/** The settings are those of the run that asked, or else of the last, unless the flags name others. */
export async function momentOf(store: Store, flags: MomentFlags): Promise<Moment> {
  return momentFor(store, await findVillager(store, flags.villager), flags);
}

/** The same, for a character who has been found already. */
export async function momentFor(store: Store, villager: Member, flags: Omit<MomentFlags, "villager">): Promise<Moment> {
  const world = await readWorld(store);
  const tick = flags.at ?? world.tick;
  if (tick > world.tick) throw new Misuse(`--at ${tick} has not happened: the world is at tick ${world.tick}.`);

  const asked = await planAskedAt(store.sql, villager.ledger_name, tick);
  const run = await readRun(store.sql, asked?.run ?? world.run);
  const { law, cues, rewordings: memories, phrases: scene } = run.settings;
  const asRun = flags.profile === undefined && flags.config === undefined;
  const settings = asRun
    ? run.settings
    : readSettings(flags.config, flags.profile ?? run.profile, { ...law, wording: { cues, memories, scene } });
  if (asked) {
    const { through, shown, dropped } = (asRun && asked.recall) || {};
    return { asking: asked.asking, settings, through, most: dropped && shown?.length };
  }
  const { view, goal } = await outlookAt(store, world, villager, tick);
  return { asking: { topic: { kind: "plan", goal }, self: villager.id, tick, view }, settings };
}

/** What a character sees and wants. For a game other than the village, that comes from its last request by the tick. */
async function outlookAt(
  store: Store,
  world: WorldRow,
  { id, name, ledger_name }: Member,
  tick: number,
): Promise<{ view: View; goal: string | undefined }> {
  if ((world.founding as Founding).game !== VILLAGE) {
    const asked = await lastAsking(store.sql, ledger_name, tick);
    if (!asked) throw new Fault(`${name} had not been asked by tick ${tick}, so no view is stored.`);
    return { view: asked.view, goal: asked.topic.goal };
  }
  const village = await villageAt(store, world, tick);
  return { view: village.view(id), goal: village.cast().find((one) => one.id === id)?.goal };
}

async function villageAt(store: Store, world: WorldRow, tick: number): Promise<Village> {
  if (tick === world.tick) return villageFrom(readSnapshot(world).world, (world.founding as Founding).world as Founded);
  const recording = await recordingOf(store);
  const village = villageToReplay(recording);
  if (tick > 0) for await (const moment of replayTicks(recording, village)) if (moment.tick === tick) break;
  return village;
}

export function recallLines(
  top: readonly Scored[],
  grounding: readonly BodyId[],
  cast: readonly Character[],
): string[] {
  const rows = top.map(({ memory, recency, importance, relevance, score }, index) => [
    ...[index + 1, memory.id, memory.tick],
    ...[recency, importance, relevance, score].map((term) => term.toFixed(4)),
    memory.text,
  ]);
  return [
    ...(rows.length > 0
      ? table(["rank", "id", "tick", "recency", "importance", "relevance", "score", "text"], rows)
      : ["No memories yet."]),
    `Grounding set: ${grounding.map((id) => `${id} ${nameOf(cast, id)}`).join(", ")}`,
  ];
}
