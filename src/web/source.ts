import type { Telling } from "../game/outside.js";
import type { BodyId } from "../game/verbs.js";
import type { JobQueue } from "../jobs/queue.js";
import type { OpenCall } from "../run/status.js";
import type { Sql } from "../store/sql.js";
import type { Answered, Controls, Hello, Now, Recalled } from "./shapes.js";
import type { TimelineBuffer } from "./timeline-buffer.js";

/** What the page's map draws. The server sends both on as JSON, and reads only the tick. */
export interface WorldMap {
  /** What never changes. It is sent once for each connection. */
  terrain(): object;
  /** What moves. It is sent five times a second. */
  scene(): { tick: number };
}

/** What the page shows: a world that is running, or a recording of one. */
export interface PageSource {
  readonly game: Hello["game"];
  readonly sql: Sql;
  readonly timeline: TimelineBuffer;
  readonly map: WorldMap | undefined;
  readonly recording: Hello["recording"];
  /** Only a running world has these. */
  readonly live?: {
    queue: JobQueue;
    openCalls(): OpenCall[];
    /** Gives up, and takes its job out of the queue, when the signal is aborted. */
    recall(character: BodyId, question: string, signal: AbortSignal): Promise<Recalled>;
    /** Says words to a character as a visitor, and waits for what comes of them. */
    talk(hearer: BodyId, words: string): Promise<Answered>;
    tell(telling: Telling): Promise<Required<Telling>>;
  };
  /** Only a recording has this. Its store already holds the answers that are still to come at the tick being shown. */
  answeredAt?(character: BodyId, askedAt: number): number | undefined;
  now(): Now;
  control(controls: Controls): Promise<void>;
  close(): Promise<void>;
}
