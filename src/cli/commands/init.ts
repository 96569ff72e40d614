import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Misuse } from "../../base/errors.js";
import { shipped } from "../../base/package.js";
import { PLANNER_FILES } from "../../config/config.js";
import { hint } from "../hint.js";
import { print } from "../print.js";
import { VILLAGE_FILES } from "../village.js";

/** Every JSON file of a config folder, with its schema. */
export const SETTINGS_FILES = { ...VILLAGE_FILES, ...PLANNER_FILES };

export default function init(_flags: unknown, folder: string): void {
  const files = readdirSync(shipped("configs"));
  const taken = files.find((file) => existsSync(join(folder, file)));
  if (taken) throw new Misuse(`${join(folder, taken)} exists, and init overwrites nothing. Name a new folder.`);

  mkdirSync(join(folder, "schemas"), { recursive: true });
  for (const file of files) {
    const text = readFileSync(shipped(`configs/${file}`), "utf8");
    writeFileSync(
      join(folder, file),
      file in SETTINGS_FILES ? text.replace("{", `{\n  "$schema": "./schemas/${file}",`) : text,
    );
  }
  for (const [file, schema] of Object.entries(SETTINGS_FILES)) {
    writeFileSync(join(folder, "schemas", file), `${JSON.stringify(forEditors(schema), null, 2)}\n`);
  }
  print(
    `Wrote the settings to ${folder}. Edit what you like, and delete the rest. Add a map.txt to draw your own ground.`,
    `Run them with: ${hint("run", { config: folder, data: join(folder, "world") })}`,
  );
}

/** A file needs only the keys that differ, so outside a list nothing is required. */
function forEditors(schema: z.ZodType): object {
  const described = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override: ({ jsonSchema, path }) => {
      if (!path.includes("items")) jsonSchema.required = undefined;
    },
  });
  const { propertyNames: _wouldRefuseSchemaKey, ...open } = described;
  return {
    ...open,
    allowComments: true,
    allowTrailingCommas: true,
    properties: { $schema: { type: "string" }, ...described.properties },
  };
}
