import { createReadStream } from "node:fs";
import { Misuse, messageOf } from "../../base/errors.js";
import { shipped } from "../../base/package.js";
import { printable } from "../../base/printable.js";
import { type JsonObject, readJson } from "../../config/files.js";
import type { Rule } from "../../game/game.js";
import type { Character, View } from "../../game/view.js";
import type { FormName } from "../../law/forms/forms.js";
import { judgePlan } from "../../law/kinds/plan.js";
import type { Law } from "../../law/rules.js";
import { describeVerdict, refusalOf, verdictOf } from "../../law/verdict.js";
import { PLACES } from "../../sim/places.js";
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

/** What an answer is read and judged by. */
interface Criteria {
  law: Law;
  form: FormName;
  /** In the order of their ids. */
  cast: readonly Omit<Character, "id">[];
}

/** No arrival check asks where a place is, only that it has been named to the villager. */
const VIEW: View = { sees: [], places: Object.fromEntries(PLACES.map((place) => [place, { x: 0, y: 0 }])) };

export default async function judge(flags: Flags, file: string): Promise<void> {
  const { self } = flags;
  const { law, form, cast } = asShipped(flags) ?? (await asSet(flags));
  const numbered = cast.map((character, index) => ({ ...character, id: index + 1 }));
  const caps = { length: flags.length ?? law.length, horizon: flags.horizon ?? law.horizon };
  const grounding = flags.grounding && [...flags.grounding, ...(self === undefined ? [] : [self])];

  const refusal = refusalOf(
    judgePlan(await readAnswer(file), form, { ...law, ...caps }, numbered, { self, view: VIEW, grounding }),
  );
  const verdict = verdictOf(refusal);
  console.log(printable(flags.json ? JSON.stringify(verdict) : describeVerdict(verdict)));
  if (refusal) process.exitCode = 1;
}

/** Reads the shipped files without validating them, since loading the validator would double this command's time. */
function asShipped({ config, profile = "reference" }: Flags): Criteria | undefined {
  const read = (name: string): JsonObject => readJson(shipped(`configs/${name}.json`));
  const { form } = (read("profiles")[profile] ?? {}) as Partial<Criteria>;
  if (config !== undefined || !form) return undefined;
  const { length, horizon } = read("thought").planning as Law;
  const law = { verbs: VILLAGE_VERBS, rules: read("law").rules as Rule[], length, horizon, staleness: horizon };
  return { law, form, cast: read("cast").cast as Criteria["cast"] };
}

async function asSet({ config, profile: name }: Flags): Promise<Criteria> {
  const [{ readSettings }, { villageGame }] = await Promise.all([
    import("../../config/config.js"),
    import("../village.js"),
  ]);
  const game = villageGame(config);
  const { law, profile } = readSettings(config, name ?? "reference", game);
  if (!name || profile.form === "object") return { law, form: "object", cast: [] };

  const { castOf } = await import("../../sim/cast.js");
  const { village } = game.replays.foundedOn(undefined);
  const cast = castOf({ ...village, villagers: Math.max(village.villagers, village.cast.length) });
  return { law, form: profile.form, cast };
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
