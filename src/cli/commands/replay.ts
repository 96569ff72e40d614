import { replay as replayed } from "../../recording/replay.js";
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
    let adopted = 0;
    for await (const { exchanges } of replayed(recording, villageToReplay(recording))) {
      adopted += exchanges.filter((exchange) => exchange.adopted !== null).length;
    }
    const { checkpoints } = recording.header;
    const end = checkpoints.at(-1);
    if (flags.json) return printJson({ matches: true, ...end, adopted, hashes: checkpoints.length });
    print(
      `The replay matches: ${end?.tick} ticks, ${adopted} adopted rows, ${checkpoints.length} state hashes, the last ${end?.state_sha256}.`,
    );
  });
}
