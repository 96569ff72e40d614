import { createReadStream } from "node:fs";
import { Misuse, messageOf } from "../../base/errors.js";
import { shipped } from "../../base/package.js";
import { printable } from "../../base/printable.js";
import { type JsonObject, readJson } from "../../config/files.js";
import type { Rule } from "../../game/game.js";
import type { View } from "../../game/view.js";
import { judgePlan } from "../../law/kinds/plan.js";
import type { Law } from "../../law/rules.js";
import { describeVerdict, refusalOf, verdictOf } from "../../law/verdict.js";
import { VILLAGE_VERBS } from "../../sim/verbs.js";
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

/** No arrival check of the village's verbs looks at the view. */
const VIEW: View = { sees: [] };

export default async function judge(flags: Flags, file: string): Promise<void> {
  const { self } = flags;
  const law = asShipped(flags) ?? (await asSet(flags));
  const caps = { length: flags.length ?? law.length, horizon: flags.horizon ?? law.horizon };
  const grounding = flags.grounding && [...flags.grounding, ...(self === undefined ? [] : [self])];

  const refusal = refusalOf(judgePlan(await readAnswer(file), { ...law, ...caps }, { self, view: VIEW, grounding }));
  const verdict = verdictOf(refusal);
  console.log(printable(flags.json ? JSON.stringify(verdict) : describeVerdict(verdict)));
  if (refusal) process.exitCode = 1;
}

/** Reads the shipped files without validating them, since loading the validator would double this command's time. */
function asShipped({ config, profile = "default" }: Flags): Law | undefined {
  const read = (name: string): JsonObject => readJson(shipped(`configs/${name}.json`));
  if (config !== undefined || !Object.hasOwn(read("profiles"), profile)) return undefined;
  const { length, horizon } = read("thought").planning as Law;
  return { verbs: VILLAGE_VERBS, rules: read("law").rules as Rule[], length, horizon, staleness: horizon };
}

async function asSet({ config, profile = "default" }: Flags): Promise<Law> {
  const [{ readSettings }, { villageGame }] = await Promise.all([
    import("../../config/config.js"),
    import("../village.js"),
  ]);
  return readSettings(config, profile, villageGame(config)).law;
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
