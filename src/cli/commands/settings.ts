import { readConduct, readRules, readVillage } from "../../config/config.js";
import { describeArguments } from "../../law/describe.js";
import { CHECKS } from "../../law/verdict.js";
import { planSchema } from "../../mind/prompt.js";
import { VILLAGE_VERBS } from "../../sim/verbs.js";
import type { Common } from "../flags.js";
import { print, printJson, quote, table } from "../print.js";
import { villageFrom } from "../village.js";

export default function settings({
  config,
  profile: name = "default",
  json,
}: Common & { profile?: string; json?: boolean }): void {
  const { thinking, policy } = readConduct(config, name, VILLAGE_VERBS, readRules(config, VILLAGE_VERBS));
  const { law, retrieval, profile } = thinking;
  const files = readVillage(config);
  const village = villageFrom(undefined, { ...files, village: files });
  // A narrowed schema differs for each villager, so this shows that of one with company.
  const cast = village.cast();
  const views = cast.map(({ id }) => village.view(id));
  const view = views.find(({ sees }) => sees.length > 0) ?? village.view(1);
  const schema = planSchema({ ...view, sees: view.sees.slice(0, profile.bodies_shown) }, cast, thinking);
  if (json) {
    printJson({ checks: CHECKS, ...thinking, talk: policy.talk, village: files, schema });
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
    `Talk: ${pairs(policy.talk)}`,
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
