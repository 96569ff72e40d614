// Release 0.1.0 had plans written in this form. Nothing asks for it now, but stored rows and recordings hold it.
import { type Argument, findVerb, type Step, type Value, type VerbTable } from "../../game/verbs.js";
import { type Names, valuesFor } from "../menu.js";
import { cite, isRefusal, type Judged } from "../verdict.js";
import type { Plan } from "./object.js";
import { strictReader } from "./strict.js";

const AFTER_REASON = ": ";

/** Far above any cap on length, and low enough that no answer takes long to refuse. */
const MOST_STEPS_READ = 1000;
const NUMBER = /^-?\d{1,15}(\.\d+)?$/;
const CELL = /^(-?\d{1,15}),(-?\d{1,15})$/;

const readString = strictReader<string>({ type: "string" });

/**
 * Reads `"he is thin: hand Ander 5 go pond home"`: one JSON string, with one reason for the plan. Commas between steps may
 * be left out, and so may the verb of a walk that follows a walk.
 */
export function readTerse(answer: string, table: VerbTable, names: Names): Judged<Plan> {
  const written = readString(answer);
  if (isRefusal(written)) return written;
  // No name holds a colon, and a reason may.
  const parts = written.value.split(AFTER_REASON);
  const plan = parts.pop() ?? "";
  const steps: Step[] = [];
  for (const clause of plan === "" ? [] : plan.split(", ")) {
    // Each step reads from the space before its verb.
    for (let rest = ` ${clause}`; rest !== "";) {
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
  const walk = table.find(
    ({ args }) =>
      Object.values(args)
        .map(({ type }) => type)
        .join() === "cell",
  );
  if (!before || before.verb !== walk?.name || findVerb(table, firstWord(text.slice(1)))) return text;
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
  const [known] = valuesFor(argument, names)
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
