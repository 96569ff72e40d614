import { createReadStream } from "node:fs";
import { readJson } from "../../config/files.js";
import { Misuse, messageOf } from "../../fault.js";
import { judgePlan } from "../../law/answer.js";
import type { FormName } from "../../law/forms.js";
import type { Law, Rule } from "../../law/rules.js";
import { VILLAGE_VERBS } from "../../law/verbs.js";
import { refusalOf } from "../../law/verdict.js";
import type { Character, View } from "../../law/view.js";
import { shipped } from "../../package.js";
import { printable } from "../../printable.js";
import { verdictInWords } from "../../run/words.js";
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

/** What an answer is read and judged by. */
interface Court {
  law: Law;
  form: FormName;
  cast: Character[];
  view: View;
}

export default async function judge(flags: Flags, file: string): Promise<void> {
  const { self } = flags;
  const { law, form, cast, view } = (flags.config ?? flags.profile) === undefined ? asShipped() : await asSet(flags);
  const caps = { length: flags.length ?? law.length, horizon: flags.horizon ?? law.horizon };
  const grounding = flags.grounding && [...flags.grounding, ...(self === undefined ? [] : [self])];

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

/** The shipped files need no checking, and loading the checker would take a third of this command's time. */
function asShipped(): Court {
  const rules = readJson(shipped("configs/law.json")).rules as Rule[];
  const { length, horizon } = readJson(shipped("configs/thought.json")).planning as Law;
  const law = { verbs: VILLAGE_VERBS, rules, length, horizon, staleness: horizon };
  return { law, form: "object", cast: [], view: { sees: [] } };
}

async function asSet({ config, profile: name }: Flags): Promise<Court> {
  const { readConduct, readRules, readVillage } = await import("../../config/config.js");
  const rules = readRules(config, VILLAGE_VERBS);
  const { law, profile } = readConduct(config, name ?? "reference", VILLAGE_VERBS, rules).thinking;
  if (!name || profile.form === "object") return { law, form: "object", cast: [], view: { sees: [] } };

  const [{ castOf }, { PLACES }] = await Promise.all([import("../../sim/cast.js"), import("../../sim/places.js")]);
  const village = readVillage(config);
  const everybody = castOf({ ...village, villagers: Math.max(village.villagers, village.cast.length) });
  const cast = everybody.map(({ name, persona }, index) => ({ id: index + 1, name, persona }));
  // No arrival check asks where a place is, only that it has been named to the villager.
  const places = Object.fromEntries(PLACES.map((place) => [place, { x: 0, y: 0 }]));
  return { law, form: profile.form, cast, view: { sees: [], places } };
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
