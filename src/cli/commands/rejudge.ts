import { readRules, readSettings } from "../../config/config.js";
import { locate } from "../../config/files.js";
import type { Law } from "../../law/rules.js";
import { CHECKS } from "../../law/verdict.js";
import { rejudge as rejudged } from "../../recording/rejudge.js";
import type { Common } from "../flags.js";
import { print, printJson, table } from "../print.js";
import { withRecording } from "../recorded.js";

interface Flags extends Common {
  length?: number;
  horizon?: number;
  json?: boolean;
}

export default async function rejudge(flags: Flags, file: string | undefined): Promise<void> {
  const { config } = flags;
  const ownFile = (name: string): boolean => locate(config, name) !== locate(undefined, name);
  // Only what a flag or one of the user's files sets is changed. The rest is the law that the answer was first judged
  // under.
  const amend = (law: Law): Law => {
    const rules = ownFile("law.json") ? readRules(config, law.verbs) : law.rules;
    const configured = readSettings(config, "default", { verbs: law.verbs, rules }).law;
    const caps = ownFile("thought.json") ? configured : law;
    return { ...law, rules, length: flags.length ?? caps.length, horizon: flags.horizon ?? caps.horizon };
  };
  const result = await withRecording(file, flags, (recording) => rejudged(recording, amend));
  if (flags.json) return printJson(result);

  const { answers, before, after, changed, examples } = result;
  const verdicts = ["accepted", ...CHECKS].filter((verdict) => before[verdict] ?? after[verdict]);
  const named = (verdict: string): string => (verdict === "accepted" ? verdict : `refused by ${verdict}`);
  print(
    `${changed} of ${answers} plan answers would get another verdict on arrival. Nothing is written.`,
    "",
    ...table(
      ["verdict", "as run", "rejudged"],
      verdicts.map((verdict) => [named(verdict), before[verdict] ?? 0, after[verdict] ?? 0]),
    ),
  );
  if (changed === 0) return;
  const rows = examples.map((one) => [one.request, one.villager, one.tick, one.before, one.after, one.reason]);
  print("", ...table(["request", "villager", "tick", "as run", "rejudged", "reason"], rows));
  if (changed > examples.length) print(`and ${changed - examples.length} more`);
}
