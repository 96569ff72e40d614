// node-llama-cpp's own converter ignores `pattern` and reads `anyOf` as null, and our schemas use both.

interface Schema {
  type?: string;
  const?: unknown;
  enum?: readonly unknown[];
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
}

/** What JSON allows in a string only behind a backslash. */
const NEEDS_ESCAPE = String.raw`"\\\x00-\x1f`;
const CHARACTER = String.raw`([^${NEEDS_ESCAPE}] | "\\" ["\\nt])`;
const INTEGER = '"-"? ("0" | [1-9] [0-9]{0,14})';
const SHORTHANDS: Record<string, string> = { "\\d": "0-9", "\\w": "0-9A-Za-z_", "\\s": " " };
/** A character class, a count in braces, the start of a group that does not capture, or one character. */
const PATTERN_PIECE = /\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|\(\?:|\\?./gsu;

/**
 * A llama.cpp grammar (GBNF) for JSON that fits the schema. Every property is written, in the order listed.
 * Each token costs time, so the only whitespace allowed is one space after a colon or a comma.
 */
export function grammarOf(schema: object): string {
  return `root ::= ${expressionFor(schema)}`;
}

function expressionFor(schema: Schema): string {
  const [values, branches] = ["const" in schema ? [schema.const] : schema.enum, schema.anyOf ?? schema.oneOf];
  if (values) return either(values.map(json));
  if (branches) return either(branches.map(expressionFor));
  switch (schema.type) {
    case "object":
      return objectOf(schema);
    case "array":
      return arrayOf(schema);
    case "string":
      return `["] ${schema.pattern ? patternOf(schema.pattern) : repeated(CHARACTER, schema.minLength, schema.maxLength)} ["]`;
    case "integer":
      return INTEGER;
    case "number":
      return `${INTEGER} ("." [0-9]{1,15})?`;
    case "boolean":
      return either([json(true), json(false)]);
    case "null":
      return json(null);
    default:
      throw new Error(`there is no type ${JSON.stringify(schema.type)}`);
  }
}

function objectOf({ properties = {} }: Schema): string {
  const members = Object.entries(properties).map(([key, value]) => `${json(key)} ":" " "? ${expressionFor(value)}`);
  return `"{" ${members.join(' "," " "? ')} "}"`;
}

function arrayOf({ items = {}, minItems = 0, maxItems }: Schema): string {
  if (maxItems === 0) return '"[]"';
  const item = expressionFor(items);
  const list = `${item} ${repeated(`("," " "? ${item})`, Math.max(0, minItems - 1), maxItems && maxItems - 1)}`;
  return `"[" (${list})${minItems === 0 ? "?" : ""} "]"`;
}

/** GBNF has a regular expression's groups, counts and classes. Only its literal characters are written otherwise. */
function patternOf(pattern: string): string {
  const pieces = (pattern.match(PATTERN_PIECE) ?? []).map((piece) => {
    if (piece === "^" || piece === "$") return "";
    if (piece === "(?:") return "(";
    if (piece === ".") return classOf("[^]");
    if (/^([()|*+?]|\{.+)$/.test(piece)) return piece;
    if (piece.startsWith("[")) return classOf(piece);
    if (/^\\[a-z\d]$/i.test(piece)) return classOf(`[${piece}]`);
    return literal(JSON.stringify(piece.replace(/^\\/, "")).slice(1, -1));
  });
  return `(${pieces.join(" ")})`;
}

function classOf(written: string): string {
  const members = written.slice(1, -1).replace(/\\./g, (escaped) => {
    if (/^\\[xu]$/.test(escaped)) return escaped;
    if (!/[a-z\d]/i.test(escaped)) return `\\x${escaped.charCodeAt(1).toString(16)}`;
    const shorthand = SHORTHANDS[escaped];
    if (!shorthand) throw new Error(`a pattern cannot use ${escaped}`);
    return shorthand;
  });
  return `[${members.replace(/-$/, "\\x2d").replace(/^\^.*/s, (negated) => negated + NEEDS_ESCAPE)}]`;
}

function repeated(expression: string, least = 0, most?: number): string {
  return most === 0 ? "" : `${expression}{${least},${most ?? ""}}`;
}

function either(expressions: readonly string[]): string {
  if (expressions.length === 0) throw new Error("it offers a choice among nothing");
  return `(${expressions.join(" | ")})`;
}

function json(value: unknown): string {
  return literal(JSON.stringify(value));
}

function literal(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
