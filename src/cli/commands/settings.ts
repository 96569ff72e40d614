import { readSettings } from "../../config/config.js";
import { describeArguments } from "../../law/describe.js";
import { CHECKS } from "../../law/verdict.js";
import { firstOptions } from "../../mind/choose.js";
import { compose } from "../../mind/prompt.js";
import type { Common } from "../flags.js";
import { print, printJson, quote, table } from "../print.js";
import { villageGame } from "../village.js";

export default function settings({
  config,
  profile: name = "default",
  json,
}: Common & { profile?: string; json?: boolean }): void {
  const game = villageGame(config);
  const inForce = readSettings(config, name, game);
  const { law, retrieval, profile, talk } = inForce;
  const founded = game.replays.foundedOn(undefined);
  const files = founded.village;
  const village = game.world(undefined, founded);
  // What is on offer differs for each villager, so this shows it for one with company.
  const cast = village.cast();
  const { id: self = 1 } = cast.find(({ id }) => village.view(id).sees.length > 0) ?? {};
  const asking = { topic: { kind: "plan" as const }, self, tick: 0, view: village.view(self) };
  const { prompt, choosing } = compose(asking, [], cast, inForce, true);
  const options = choosing && firstOptions(choosing).map(({ sentence }) => sentence);
  if (json) {
    printJson({ checks: CHECKS, ...inForce, village: files, schema: prompt.schema, options });
    return;
  }

  const pairs = (values: object): string =>
    Object.entries(values)
      .map(([key, value]) => `${key} ${JSON.stringify(value)}`)
      .join(", ");
  const block = (title: string, text: string | null | undefined): string[] =>
    text ? ["", `${title}:`, ...quote(text.trimEnd())] : [];
  const { system, template, ...rest } = profile;
  const schema = JSON.stringify(prompt.schema) ?? "";
  const whose = ", for one villager at tick 0";
  print(
    ...table(
      ["verb", "takes", "ticks", "does"],
      law.verbs.map((verb) => [verb.name, describeArguments(verb), verb.span, verb.does]),
    ),
    "",
    `Checks, in order: ${CHECKS.join(", ")}`,
    `Caps: length ${law.length}, horizon ${law.horizon}, staleness ${law.staleness}`,
    `Rules: ${law.rules.map((rule) => rule.name).join("; ") || "none"}`,
    `Distances: ${pairs(files.distances)}`,
    `Recall: ${pairs(retrieval)}`,
    `Talk: ${pairs(talk)}`,
    `Profile ${name}: ${pairs(rest)}`,
    ...block(`Schema, ${Buffer.byteLength(schema)} bytes${profile.narrow ? whose : ""}`, schema),
    ...block(`Scene${whose}`, choosing?.prompt),
    ...block("Options", options?.join("\n")),
    ...block("Fixed text", system),
    ...block("Template", template),
  );
}
