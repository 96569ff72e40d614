import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { closingOnFailure, openCloser } from "../base/closer.js";
import { readRecording } from "../recording/file.js";
import { type Recording, recordingOf } from "../recording/recording.js";
import { restore } from "../recording/restore.js";
import { openStore, type Store } from "../store/store.js";
import { playback } from "../web/playback.js";
import type { PageSource } from "../web/source.js";
import { villageToReplay } from "./village.js";

/** A stored world's past, for the page. */
export async function playbackOfStore(store: Store): Promise<PageSource> {
  return screen(store.where, await recordingOf(store, { withCalls: true }), store);
}

/** A recorded file, for the page. It goes into a scratch store, so that the page reads it as it reads any world. */
export function playbackOfFile(file: string): Promise<PageSource> {
  const closer = openCloser();
  return closingOnFailure(closer, async () => {
    const recording = await readRecording(file);
    const village = villageToReplay(recording);
    const data = await mkdtemp(join(tmpdir(), "firstlight-"));
    // On exit, because Ctrl-C does not wait for a recording that is still being restored.
    process.once("exit", () => rmSync(data, { recursive: true, force: true, maxRetries: 3 }));
    const store = closer.adopt(await openStore({ data }, "run"));
    await restore(recording, village, store);

    const source = await screen(basename(file), recording, store);
    closer.defer(source.close);
    return Object.assign(source, { close: closer.close });
  });
}

function screen(name: string, recording: Recording, { sql }: Store): Promise<PageSource> {
  return playback({ name, recording, sql, found: () => villageToReplay(recording) });
}
