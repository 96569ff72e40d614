import type { SchemaObject } from "ajv";
import type { Form, Names, Reading } from "./forms.js";
import { type Menu, type Offer, optionsFor } from "./menu.js";
import { strictReader } from "./strict.js";
import { type Argument, findVerb, type Step, type Value, type VerbTable } from "./verbs.js";
import { cite, isRefusal, type Judged } from "./verdict.js";

/** Far above any cap on length, and low enough that no answer takes long to refuse. */
const MOST_STEPS_READ = 1000;
const BEFORE_REASON = " because";
const NUMBER = /^-?\d{1,15}(\.\d+)?$/;
const CELL = /^(-?\d{1,15}),(-?\d{1,15})$/;

/**
 * `"hand Ander 5 go pond because he is thin"`: one JSON string, with one reason for the plan.
 * A server's grammar allows no spare whitespace inside a string, so every token is part of the plan.
 * Steps may have commas between them, but the schema offers none: each would be a token.
 */
export const terseForm: Form = { read, openSchema: () => ({ type: "string" }), narrowSchema };

const readString = strictReader<string>({ type: "string" });

function read(answer: string, table: VerbTable, names: Names): Judged<Reading> {
  const written = readString(answer);
  if (isRefusal(written)) return written;
  const [plan = "", ...reason] = written.value.split(new RegExp(`${BEFORE_REASON}\\b`));
  const steps: Step[] = [];
  for (const clause of plan === "" ? [] : plan.split(", ")) {
    // Each step reads from the space before its verb.
    for (let rest = ` ${clause}`; rest !== ""; ) {
      const next = readStep(rest, table, names);
      if (isRefusal(next)) return { failed: "shape", reason: `step ${steps.length + 1}: ${next.reason}` };
      if (steps.push(next.step) > MOST_STEPS_READ)
        return { failed: "shape", reason: `a plan of over ${MOST_STEPS_READ} steps` };
      rest = next.rest;
    }
  }
  return { steps, reasons: [reason.join(BEFORE_REASON).trim()] };
}

/** The table says where a step ends. Where a verb outside it ends is not known, so it takes the rest of its clause. */
function readStep(text: string, table: VerbTable, names: Names): Judged<{ step: Step; rest: string }> {
  const verb = firstWord(text.slice(1));
  const row = findVerb(table, verb);
  const args: Record<string, Value> = {};
  let rest = row ? text.slice(1 + verb.length) : "";
  for (const [name, argument] of Object.entries(row?.args ?? {})) {
    if (rest === "") break;
    const { label, value } = readValue(rest.slice(1), argument, names);
    if (argument.type === "number" && typeof value !== "number") {
      return { failed: "shape", reason: `${cite(label)} is not a number` };
    }
    args[name] = value;
    rest = rest.slice(1 + label.length);
  }
  return { step: { verb, args }, rest };
}

/** A name may hold spaces, so the longest known one wins. An unknown word is left for grounding to refuse. */
function readValue(text: string, argument: Argument, names: Names): { label: string; value: Value } {
  const [known] = optionsFor(argument, names)
    .filter(({ label }) => text === label || text.startsWith(`${label} `))
    .sort((a, b) => b.label.length - a.label.length);
  if (known) return known;
  const label = firstWord(text);
  const cell = argument.type === "cell" && CELL.exec(label);
  if (cell) return { label, value: { x: Number(cell[1]), y: Number(cell[2]) } };
  return { label, value: argument.type === "number" && NUMBER.test(label) ? Number(label) : label };
}

function firstWord(text: string): string {
  return text.split(" ", 1)[0] ?? "";
}

function narrowSchema(menu: Menu): SchemaObject {
  const reason = `${BEFORE_REASON}( [a-zA-Z]{1,12}){1,${menu.reasonWords}}`;
  return { type: "string", pattern: `^${stepsFrom(menu.offers, 1, menu)}${reason}$` };
}

/** A pattern for every way to go on from this step. Offers that leave the same choices open share one tail. */
function stepsFrom(open: readonly Offer[], position: number, menu: Menu): string {
  const branches = new Map<string, { heads: string[]; next: Offer[] }>();
  for (const offer of open) {
    const next = position < menu.steps ? openAfter(offer, open, position < menu.company) : [];
    const key = next.map(({ verb }) => verb.name).join();
    branches.set(key, { heads: [...(branches.get(key)?.heads ?? []), patternOf(offer)], next });
  }
  const tail = (next: Offer[]): string => (next.length > 0 ? ` ${stepsFrom(next, position + 1, menu)}` : "");
  return either([...branches.values()].map(({ heads, next }) => either(heads) + tail(next)));
}

function openAfter(taken: Offer, open: readonly Offer[], companyStays: boolean): Offer[] {
  const bodiesInReach = companyStays && !taken.verb.moves;
  return open.filter((offer) => (bodiesInReach || !offer.namesBody) && !(offer === taken && offer.once));
}

function patternOf({ verb, options }: Offer): string {
  const args = Object.values(options).map((list) => either(list.map(({ label }) => label.replaceAll(".", "\\."))));
  return [verb.name, ...args].join(" ");
}

function either(patterns: readonly string[]): string {
  return patterns.length === 1 ? patterns.join() : `(${patterns.join("|")})`;
}
