import { Ajv, type ErrorObject, type SchemaObject, type ValidateFunction } from "ajv";
import { cite, type Judged } from "../verdict.js";

// Our schemas are rendered by code, and checking them against the meta-schema would double the start-up time.
const ajv = new Ajv({ validateSchema: false, meta: false, ownProperties: true });

export type StrictReader<Value> = (answer: string) => Judged<{ value: Value }>;

/** Reads an answer that is exactly one JSON value of this schema. Nothing is unfenced, trimmed or searched for. */
export function strictReader<Value>(schema: SchemaObject): StrictReader<Value> {
  let matches: ValidateFunction<Value> | undefined;
  return (answer) => {
    let value: unknown;
    try {
      value = JSON.parse(answer);
    } catch {
      return { failed: "shape", reason: whyNotJson(answer) };
    }
    matches ??= ajv.compile<Value>(schema);
    if (matches(value)) return { value };
    return { failed: "shape", reason: `not the shape asked for: ${matches.errors?.map(describe).join("; ")}` };
  };
}

/** JSON.parse's own message differs between versions of Node, and a verdict must be the same on all. */
function whyNotJson(answer: string): string {
  const [first] = answer.trimStart();
  if (first === undefined) return "an empty answer";
  if ('{["'.includes(first)) return "not one JSON value: it is cut off, malformed or followed by more";
  return `not JSON: it begins with ${cite(first)}`;
}

function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const place = instancePath === "" ? "the answer" : instancePath;
  if (keyword === "additionalProperties") return `${place} has the unknown key ${cite(params.additionalProperty)}`;
  return `${place} ${message}`;
}

/** An object schema that refuses unknown keys. */
export function closed(
  properties: Record<string, SchemaObject>,
  required: string[] = Object.keys(properties),
): SchemaObject {
  return { type: "object", properties, required, additionalProperties: false };
}
