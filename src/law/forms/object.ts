import type { SchemaObject } from "ajv";
import type { Argument, Cell, Step, Value, Verb, VerbTable } from "../../game/verbs.js";
import type { View } from "../../game/view.js";
import type { Named, Offer } from "../menu.js";
import { isRefusal, type Judged } from "../verdict.js";
import { closed, type StrictReader, strictReader } from "./strict.js";

/** A parsed plan. The reasons are kept apart from the steps, so that no check can read one. */
export interface Plan {
  steps: Step[];
  reasons: string[];
}

type WrittenPlan = { steps: ({ verb?: string; reason?: string } & Record<string, Value>)[] };

const CELL = { x: { type: "integer" }, y: { type: "integer" } };
const POINT = closed({ x: { type: "number" }, y: { type: "number" }, z: { type: "number" } }, ["x", "y"]);
const TYPES = { body: "integer", number: "number", choice: "string" } as const;
const LETTERS_A_WORD = 8;

/** A game on a `grid` is never handed a fraction of a cell. One whose view has fractions or heights is `free`. */
type Space = "grid" | "free";

const readers: Record<Space, WeakMap<VerbTable, StrictReader<WrittenPlan>>> = {
  grid: new WeakMap(),
  free: new WeakMap(),
};

/**
 * Looser than the request's schema: it takes any verb and needs no reason, so that a refusal comes from the check that
 * fits.
 */
function readerFor(table: VerbTable, space: Space): StrictReader<WrittenPlan> {
  const known = readers[space].get(table);
  if (known) return known;
  const args = table.flatMap((verb) => Object.entries(verb.args));
  const cell = space === "grid" ? closed(CELL) : POINT;
  const types = args.map(([name, { type }]) => [name, type === "cell" ? cell : { type: TYPES[type] }]);
  const step = closed({ verb: { type: "string" }, reason: { type: "string" }, ...Object.fromEntries(types) }, []);
  const reader = strictReader<WrittenPlan>(closed({ steps: { type: "array", items: step } }));
  readers[space].set(table, reader);
  return reader;
}

/** Reads `{"steps": [{"verb": "go", "where": {"x": 2, "y": 7}, "reason": "…"}]}`. */
export function readPlan(answer: string, table: VerbTable, view?: View): Judged<Plan> {
  const written = readerFor(table, view ? spaceOf(view) : "grid")(answer);
  if (isRefusal(written)) return written;
  const { steps } = written.value;
  return {
    steps: steps.map(({ verb = "", reason: _unread, ...args }) => ({ verb, args })),
    reasons: steps.map((step) => step.reason ?? ""),
  };
}

function spaceOf({ at, places = {}, routes = [], sees }: View): Space {
  const cells = [at, ...Object.values(places), ...routes.flatMap(({ via }) => via), ...sees.map((seen) => seen.at)];
  const offGrid = ({ x, y, z }: Cell): boolean => z !== undefined || !Number.isInteger(x) || !Number.isInteger(y);
  return cells.some((cell) => typeof cell === "object" && offGrid(cell)) ? "free" : "grid";
}

/** What `readPlan` reads, from each step and its reason. */
export function writePlan(steps: readonly [step: Step, reason: string][]): string {
  return JSON.stringify({ steps: steps.map(([{ verb, args }, reason]) => ({ verb, ...args, reason })) });
}

/** Allows whatever the table does. Keys are alphabetical, so the model writes its reason before its verb. Nothing caps the steps. */
export function openSchema(table: VerbTable): SchemaObject {
  const object = (properties: Record<string, SchemaObject>, required: string[]): SchemaObject => ({
    properties: Object.fromEntries(Object.entries(properties).sort(([a], [b]) => (a < b ? -1 : 1))),
    required,
    type: "object",
  });
  const open = ({ type }: Argument): SchemaObject =>
    type === "cell" ? object(CELL, ["x", "y"]) : { type: TYPES[type] };
  const step = ({ name, args }: Verb): SchemaObject => {
    const types = Object.entries(args).map(([key, argument]) => [key, open(argument)]);
    const properties = { verb: { const: name }, ...Object.fromEntries(types), reason: { type: "string" } };
    return object(properties, Object.keys(properties));
  };
  return object({ steps: { items: { oneOf: table.map(step) }, type: "array" } }, ["steps"]);
}

/** Allows only what is on offer. */
export function narrowSchema(offers: readonly Offer[], most: { steps: number; reasonWords: number }): SchemaObject {
  const among = (values: readonly Named[]): SchemaObject => ({ enum: values.map(({ value }) => value) });
  const steps = offers.map(({ verb, values }) =>
    closed({
      verb: { const: verb.name },
      ...Object.fromEntries(Object.entries(values).map(([name, list]) => [name, among(list)])),
      reason: { type: "string", maxLength: most.reasonWords * LETTERS_A_WORD },
    }),
  );
  return closed({ steps: { type: "array", items: { anyOf: steps }, minItems: 1, maxItems: most.steps } });
}
