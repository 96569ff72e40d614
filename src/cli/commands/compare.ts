import { statSync } from "node:fs";
import type { Closer } from "../../base/closer.js";
import { Misuse } from "../../base/errors.js";
import { type Both, compareWorlds } from "../../recording/compare.js";
import { readRecording } from "../../recording/file.js";
import { type Recording, recordingOf } from "../../recording/recording.js";
import { openStore } from "../../store/store.js";
import { askAgain } from "../ask-again.js";
import { askedAgainLines, comparisonLines } from "../compare-text.js";
import type { Common, ModelFlags } from "../flags.js";
import { writeAskedAgain, writeComparison } from "../html/compare.js";
import { checkWritable } from "../html/document.js";
import { print, printJson } from "../print.js";
import { findVillager, visit } from "../visit.js";

interface Flags extends Common, ModelFlags {
  villager?: string;
  profile?: string;
  last?: number;
  html?: string;
  json?: boolean;
}

export default async function compare(flags: Flags, other: string | undefined): Promise<void> {
  const { model, embedModel, engine, profile, last } = flags;
  if (other !== undefined && (model ?? embedModel ?? engine ?? profile ?? last) !== undefined)
    throw new Misuse("give another world, or a way to ask this one's plans again, not both.");
  checkWritable(flags.html);
  await visit(flags, async (store, closer) => {
    const villager = flags.villager === undefined ? undefined : await findVillager(store, flags.villager);
    if (other === undefined) {
      const asked = await askAgain(store, villager, flags, closer);
      if (flags.html) writeAskedAgain(flags.html, asked);
      return flags.json ? printJson(asked) : print(askedAgainLines(asked));
    }
    const comparison = await compareWorlds([await recordingOf(store), await recordingAt(other, closer)], villager?.id);
    const names: Both<string> = [store.where, other];
    if (flags.html) writeComparison(flags.html, comparison, names);
    return flags.json ? printJson(comparison) : print(comparisonLines(comparison, names));
  });
}

/** The world in a folder, or the recording in a file. */
async function recordingAt(path: string, closer: Closer): Promise<Recording> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return readRecording(path);
  return recordingOf(closer.adopt(await openStore({ data: path }, "visit")));
}
