import { type Recording, recordingOf } from "../run/recording.js";
import { readRecording } from "../run/recording-file.js";
import type { Common } from "./flags.js";

/** Works on the recording in this file or, with none, on the stored world. */
export async function withRecording<Result>(
  file: string | undefined,
  flags: Common,
  work: (recording: Recording) => Promise<Result>,
): Promise<Result> {
  if (file !== undefined) return work(await readRecording(file));
  const { visit } = await import("./visit.js");
  return visit(flags, async (store) => work(await recordingOf(store)));
}
