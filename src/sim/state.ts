import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { VillageConfig } from "./config.js";
import type { Ground, Spot } from "./ground.js";
import type { Dwelling } from "./homes.js";
import type { Act } from "./mailbox.js";
import type { Paths } from "./paths.js";
import type { Rng } from "./random.js";

/** All that changes, as plain JSON in whole numbers. A snapshot is a copy of it. */
export interface VillageState {
  tick: number;
  dice: Rng;
  /** Milligrams in the soil and air. Living burns into it and plants grow out of it. */
  soil: number;
  /** Milligrams on each of the ground's plants. */
  plants: number[];
  /** Body `id` is at `id - 1`. */
  bodies: Body[];
  edit?: CastEdit;
}

/** All that has changed in cast.json since the village was founded. */
export interface CastEdit {
  /** The ids of its entries. */
  order: BodyId[];
  /** Those who are new, or not as they were. */
  characters: Record<BodyId, Character>;
  /** The newcomers', in the order of their ids. */
  dwellings: Dwelling[];
}

export interface Body {
  id: BodyId;
  /** In hundredths of a cell. A cell's centre is a whole hundred. */
  x: number;
  y: number;
  /** The way it faces, as a vector of any length but nought. */
  dx: number;
  dy: number;
  mg: number;
  hungry: boolean;
  /** What it did in the last tick, and to which body or spot. */
  act: Act;
  whom: number;
  /** Ticks already spent on the parcel in its hands. */
  effort: number;
  /** Milligrams that its step or errand has still to move. */
  owed: number;
  /** The rest of its walk, goal first. */
  route: Spot[];
  errand: Errand | null;
  /** Who is coming to talk or trade with it. On habit, it stands still for them until that tick. */
  caller: { id: BodyId; until: number } | null;
  runs: Run[];
  /** By body, the tick of the last sighting, until that is forgotten. */
  seen: Record<BodyId, number>;
  /** A bit for each sort of memory that it has had. */
  known: number;
}

/** What a body on habit is doing. `to` is a body for meet, hand and take, and a spot for the rest. */
export interface Errand {
  kind: "eat" | "glean" | "visit" | "meet" | "hand" | "take";
  to: number;
  until: number;
}

/** One act, repeated, that the witness has yet to write down. */
export interface Run {
  act: Act;
  /** The other body, or the spot where a walk or a meal began. */
  whom: number;
  count: number;
  mg: number;
  first: number;
  last: number;
}

/** A spatial index of the bodies, so that finding neighbours costs the same in any size of village. */
export interface Crowd {
  /** Files every body afresh. Call it once they have all moved. */
  refile(): void;
  /** The others within `cells` of this body, in no useful order. */
  around(body: Body, cells: number): Body[];
}

/** The changing state, together with what is derived from it and from the config. */
export interface Sim {
  config: VillageConfig;
  ground: Ground;
  paths: Paths;
  cast: readonly Character[];
  /** In the order of the bodies. */
  dwellings: readonly Dwelling[];
  crowd: Crowd;
  state: VillageState;
}
