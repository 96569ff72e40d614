import { writeRecording } from "../../recording/file.js";
import { lastTickOf, recordingOf } from "../../recording/recording.js";
import type { Common } from "../flags.js";
import { hint, typed } from "../hint.js";
import { print } from "../print.js";
import { withProgress } from "../recorded.js";
import { visit } from "../visit.js";

export default function exportWorld(flags: Common, file: string): Promise<void> {
  return visit(flags, async (store) => {
    const recording = await recordingOf(store, { withCalls: true });
    const requests = await writeRecording(withProgress(recording), file);
    print(
      `Wrote ${lastTickOf(recording.header)} ticks and ${requests} requests. Replay them with: ${hint(`replay ${typed(file)}`, {})}`,
    );
  });
}
