interface Schema {
  type?: string;
  const?: unknown;
  enum?: readonly unknown[];
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  additionalProperties?: unknown;
}

export interface ResponseFormat {
  type: "json_schema";
  json_schema: { name: string; schema: object; strict: boolean };
}

/** A hosted API enforces a schema only if it is `strict`, and refuses a strict one that is not in the form it asks for. */
export function responseFormatOf(written: object): ResponseFormat {
  const schema = withTypes(written);
  const strict = schema.type === "object" && canBeStrict(schema);
  return { type: "json_schema", json_schema: { name: "plan", schema, strict } };
}

/** The same schema, with a `type` beside each `const` and `enum` whose values share one. */
function withTypes(schema: Schema): Schema {
  const { anyOf, oneOf, items, properties } = schema;
  const types = new Set(("const" in schema ? [schema.const] : schema.enum)?.map((value) => typeof value));
  const [type] = types.size === 1 && !types.has("object") ? types : [];
  return {
    ...(type && { type }),
    ...schema,
    ...(anyOf && { anyOf: anyOf.map(withTypes) }),
    ...(oneOf && { oneOf: oneOf.map(withTypes) }),
    ...(items && { items: withTypes(items) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, withTypes(value)])),
    }),
  };
}

function canBeStrict({ type, anyOf, oneOf, items, properties = {}, required, additionalProperties }: Schema): boolean {
  if (oneOf) return false;
  if (anyOf) return anyOf.every(canBeStrict);
  if (type === "array") return items !== undefined && canBeStrict(items);
  if (type !== "object") return type !== undefined;
  const isWhole = ([key, value]: [string, Schema]): boolean => required?.includes(key) === true && canBeStrict(value);
  return additionalProperties === false && Object.entries(properties).every(isWhole);
}
