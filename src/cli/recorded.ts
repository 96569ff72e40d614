import { readRecording } from "../recording/file.js";
import { lastTickOf, type Recording, recordingOf } from "../recording/recording.js";
import type { Common } from "./flags.js";
import { bar } from "./print.js";
import { openTerminal, type Terminal } from "./terminal.js";

/** Works on the recording in this file or, with none, on the stored world. */
export async function withRecording<Result>(
  file: string | undefined,
  flags: Common,
  work: (recording: Recording) => Promise<Result>,
): Promise<Result> {
  if (file !== undefined) return work(withProgress(await readRecording(file)));
  const { visit } = await import("./visit.js");
  return visit(flags, async (store) => work(withProgress(await recordingOf(store))));
}

/** The same recording, with a live line that shows how far it has been read. */
export function withProgress(
  { header, exchanges }: Recording,
  terminal: Pick<Terminal, "live" | "close"> = openTerminal(),
): Recording {
  const last = lastTickOf(header);
  return {
    header,
    async *exchanges() {
      try {
        for await (const exchange of exchanges()) {
          const tick = exchange.adopted ?? exchange.tick;
          terminal.live(`${bar(tick / last, 30)} tick ${tick} of ${last}`);
          yield exchange;
        }
      } finally {
        terminal.close();
      }
    },
  };
}
