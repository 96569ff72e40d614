import { readSettings } from "../../config/config.js";
import { describeArguments } from "../../law/describe.js";
import { CHECKS } from "../../law/verdict.js";
import { planSchema } from "../../mind/prompt.js";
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
  // A narrowed schema differs for each villager, so this shows that of one with company.
  const cast = village.cast();
  const views = cast.map(({ id }) => village.view(id));
  const view = views.find(({ sees }) => sees.length > 0) ?? village.view(1);
  const schema = planSchema({ ...view, sees: view.sees.slice(0, profile.bodies_shown) }, cast, inForce);
  if (json) {
    printJson({ checks: CHECKS, ...inForce, village: files, schema });
    return;
  }

  const pairs = (values: object): string =>
    Object.entries(values)
      .map(([key, value]) => `${key} ${JSON.stringify(value)}`)
      .join(", ");
  const { system, template, fold: _shownInJson, ...asking } = profile;
  const schemaText = JSON.stringify(schema);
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
    `Profile ${name}: ${pairs(asking)}`,
    "",
    `Schema, ${Buffer.byteLength(schemaText)} bytes${profile.narrow ? ", for one villager at tick 0" : ""}:`,
    ...quote(schemaText),
    ...(system === null ? [] : ["", "Fixed text:", ...quote(system.trimEnd())]),
    "",
    "Template:",
    ...quote(template.trimEnd()),
  );
}
