import type { BodyId } from "../game/verbs.js";
import type { JobQueue } from "../jobs/queue.js";
import type { Scene, Terrain } from "../sim/scene.js";
import type { Sql } from "../store/sql.js";
import type { Chronicle } from "./chronicle.js";
import type { Hello } from "./frames.js";
import type { Controls, Now, Recalled } from "./shapes.js";

export interface WorldMap {
  terrain(): Terrain;
  scene(): Scene;
}

/** What the page shows: a world that is running, or a recording of one. */
export interface Subject {
  readonly sql: Sql;
  readonly chronicle: Chronicle;
  readonly map: WorldMap | undefined;
  readonly recording: Hello["recording"];
  /** Only a running world has these. */
  readonly live?: { queue: JobQueue; recall(character: BodyId, question: string): Promise<Recalled> };
  now(): Now;
  control(controls: Controls): Promise<void>;
  close(): Promise<void>;
}
