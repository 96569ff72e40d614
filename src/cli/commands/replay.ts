import { replayToEnd } from "../../recording/replay.js";
import type { Common } from "../flags.js";
import type { PageFlags } from "../page.js";
import { print, printJson } from "../print.js";
import { withRecording } from "../recorded.js";
import { villageToReplay } from "../village.js";

interface Flags extends Common, PageFlags {
  watch?: boolean;
  json?: boolean;
}

export default async function replay(flags: Flags, file: string | undefined): Promise<void> {
  if (flags.watch) return (await import("../watch.js")).watch(flags, file);
  return withRecording(file, flags, async (recording) => {
    const replayed = await replayToEnd(recording, villageToReplay(recording));
    if (flags.json) return printJson({ matches: true, ...replayed });
    const { tick, adopted, hashes, state_sha256 } = replayed;
    print(
      `The replay matches: ${tick} ticks, ${adopted} adopted rows, ${hashes} state hashes, the last ${state_sha256}.`,
    );
  });
}
