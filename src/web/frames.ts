import type { BodyId } from "../game/verbs.js";
import type { Scene, Terrain } from "../sim/scene.js";
import type { Now } from "./shapes.js";

/** What stays the same for as long as a connection lasts. */
export interface Hello {
  terrain: Terrain | null;
  recording: { name: string; last_tick: number } | null;
  /** What to offer when there is no model: how to get one, and whether a recorded day is at `day/`. */
  install: string;
  day: boolean;
}

export interface Line {
  tick: number;
  speaker: BodyId;
  hearer: BodyId;
  words: string;
}

/** The events of /api/events, by name. */
export interface Frames {
  hello: Hello;
  now: Now;
  scene: Scene & { lines: Line[] };
}
