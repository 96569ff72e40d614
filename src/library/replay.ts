import { closingAfter } from "../base/closer.js";
import { placeFrom } from "../config/environment.js";
import type { Game } from "../game/game.js";
import type { Ticking } from "../game/world.js";
import { readRecording } from "../recording/file.js";
import { recordingOf } from "../recording/recording.js";
import type { Replayed } from "../recording/replay.js";
import { replayToEnd, worldToReplay } from "../recording/replay.js";
import { openStore } from "../store/store.js";
import type { Surroundings } from "./options.js";

export interface ReplayOptions extends Pick<Surroundings, "data" | "env"> {
  /** A recording that the `export` command wrote. Without it, the stored world is replayed. */
  file?: string;
}

/**
 * Runs a game again from tick 0 with the answers that it got, and with no model. It resolves with the world at its
 * last saved tick, and rejects at the first state hash that differs from the recorded one.
 */
export function replay<Own extends Ticking, Founded = null>(
  game: Game<Own, Founded>,
  { file, data, env = {} }: ReplayOptions = {},
): Promise<Replayed & { world: Own }> {
  return closingAfter(async (closer) => {
    const recording =
      file === undefined
        ? await recordingOf(closer.adopt(await openStore(placeFrom(data, env), "visit")))
        : await readRecording(file);
    const world = worldToReplay(recording, game);
    return { ...(await replayToEnd(recording, world)), world };
  });
}
