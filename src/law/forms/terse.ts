import { type Argument, findVerb, type Step, type Value, type VerbTable } from "../../game/verbs.js";
import type { Names } from "../menu.js";
import { optionsFor } from "../menu.js";
import { cite, isRefusal, type Judged } from "../verdict.js";
import type { Form, Plan } from "./form.js";
import { strictReader } from "./strict.js";
import { AFTER_REASON, firstWord, narrowSchema, walkOf } from "./terse-schema.js";

/** Far above any cap on length, and low enough that no answer takes long to refuse. */
const MOST_STEPS_READ = 1000;
const NUMBER = /^-?\d{1,15}(\.\d+)?$/;
const CELL = /^(-?\d{1,15}),(-?\d{1,15})$/;

/**
 * `"he is thin: hand Ander 5 go pond home"`: one JSON string, with one reason for the plan. The reason comes first,
 * where it steers the steps. Commas between steps may be left out, and so may the verb of a walk that follows a walk.
 */
export const terseForm: Form = { read, openSchema: () => ({ type: "string" }), narrowSchema };

const readString = strictReader<string>({ type: "string" });

function read(answer: string, table: VerbTable, names: Names): Judged<Plan> {
  const written = readString(answer);
  if (isRefusal(written)) return written;
  // No name holds a colon, and a reason may.
  const parts = written.value.split(AFTER_REASON);
  const plan = parts.pop() ?? "";
  const steps: Step[] = [];
  for (const clause of plan === "" ? [] : plan.split(", ")) {
    // Each step reads from the space before its verb.
    for (let rest = ` ${clause}`; rest !== ""; ) {
      const next = readStep(withVerb(rest, steps.at(-1), table, names), table, names);
      if (isRefusal(next)) return { failed: "shape", reason: `step ${steps.length + 1}: ${next.reason}` };
      if (steps.push(next.step) > MOST_STEPS_READ)
        return { failed: "shape", reason: `a plan of over ${MOST_STEPS_READ} steps` };
      rest = next.rest;
    }
  }
  return { steps, reasons: [parts.join(AFTER_REASON)] };
}

/** A place that follows a walk is another walk, unless it reads as a verb. */
function withVerb(text: string, before: Step | undefined, table: VerbTable, names: Names): string {
  if (!before || before.verb !== walkOf(table)?.name || findVerb(table, firstWord(text.slice(1)))) return text;
  return typeof readValue(text.slice(1), { type: "cell" }, names).value === "object" ? ` ${before.verb}${text}` : text;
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
