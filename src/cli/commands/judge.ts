import { createReadStream } from "node:fs";
import { readConduct, readRules, readVillage } from "../../config/config.js";
import { Misuse, messageOf } from "../../fault.js";
import { judgePlan } from "../../law/answer.js";
import { VILLAGE_VERBS } from "../../law/verbs.js";
import { refusalOf } from "../../law/verdict.js";
import type { Character, View } from "../../law/view.js";
import { printable } from "../../printable.js";
import { verdictInWords } from "../../run/words.js";
import { castOf } from "../../sim/cast.js";
import { PLACES } from "../../sim/places.js";
import type { Common } from "../flags.js";

const LONGEST_ANSWER = 8 * 1024 * 1024;

interface Flags extends Common {
  grounding?: number[];
  self?: number;
  length?: number;
  horizon?: number;
  profile?: string;
  json?: boolean;
}

export default async function judge(flags: Flags, file: string): Promise<void> {
  const { config, self } = flags;
  const { law, profile } = readConduct(
    config,
    flags.profile ?? "reference",
    VILLAGE_VERBS,
    readRules(config, VILLAGE_VERBS),
  ).thinking;
  const caps = { length: flags.length ?? law.length, horizon: flags.horizon ?? law.horizon };
  const form = flags.profile ? profile.form : "object";
  // No arrival check asks where a place is, only that it has been named to the villager.
  const view: View = { sees: [], places: Object.fromEntries(PLACES.map((name) => [name, { x: 0, y: 0 }])) };
  const grounding = flags.grounding && [...flags.grounding, ...(self === undefined ? [] : [self])];
  const cast = form === "terse" ? everybody(config) : [];

  const refusal = refusalOf(
    judgePlan(await readAnswer(file), form, { ...law, ...caps }, cast, { self, view, grounding }),
  );
  const verdict = {
    verdict: refusal ? "refused" : "accepted",
    failed: refusal?.failed ?? null,
    reason: refusal?.reason ?? null,
  };
  console.log(printable(flags.json ? JSON.stringify(verdict) : verdictInWords(verdict)));
  if (refusal) process.exitCode = 1;
}

function everybody(config: string | undefined): Character[] {
  const village = readVillage(config);
  const villagers = Math.max(village.villagers, village.cast.length);
  return castOf({ ...village, villagers }).map(({ name, persona }, index) => ({ id: index + 1, name, persona }));
}

async function readAnswer(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > LONGEST_ANSWER) throw new Error("it is over the limit of 8 MiB");
      chunks.push(chunk);
    }
  } catch (error) {
    throw new Misuse(`cannot read the answer in ${file}: ${messageOf(error)}`);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
