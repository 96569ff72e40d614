import Mustache, { type TemplateSpans } from "mustache";
import { Misuse, messageOf } from "../base/errors.js";
import { suggestion } from "../base/validate.js";
import { type Folder, locate, readText } from "./files.js";

/** All that `src/mind/template.ts` gives a template. Mustache would print nothing for any other name. */
const FIELDS = [
  ...[".", "name", "persona", "goal", "trait", "at", "home", "hearer", "after", "last"],
  ...["sees", "id", "distance", "note", "memories", "text", "tick", "kind", "weight"],
  ...["facts", "value", "places", "sets", "members", "verbs", "does", "usage", "takesCell"],
];

/** `key` is the setting that names the file. */
export function readTemplate(folder: Folder, file: string, key: string): string {
  const path = locate(folder, file);
  if (!path) throw new Misuse(`${key}: there is no template ${file} in the config folder.`);
  const text = readText(path);
  let spans: TemplateSpans;
  try {
    spans = Mustache.parse(text);
  } catch (error) {
    throw new Misuse(`${path}: ${messageOf(error)}`);
  }
  const unknown = fieldsIn(spans).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined)
    throw new Misuse(`${path}: there is no field {{${unknown}}}.${suggestion(unknown, FIELDS)}`);
  return text;
}

function fieldsIn(spans: TemplateSpans): string[] {
  return spans.flatMap(([type, name, , , inner]) =>
    ["text", "!", "="].includes(type) ? [] : [name, ...(Array.isArray(inner) ? fieldsIn(inner) : [])],
  );
}
