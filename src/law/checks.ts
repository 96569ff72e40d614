import { argumentsOf, type BodyId, findVerb, type Step, spanOf, type VerbTable } from "../game/verbs.js";
import type { View } from "../game/view.js";
import type { World } from "../game/world.js";
import { brokenRule, type Law } from "./rules.js";
import { type Check, cite, type Refusal, refuse } from "./verdict.js";

/** What a character knew when it was asked. */
export interface Known {
  self?: BodyId;
  view: View;
  /** The grounding set. Without one, any body may be named. */
  grounding?: readonly BodyId[];
}

export interface HeldPlan extends Known {
  self: BodyId;
  askedAt: number;
  steps: readonly Step[];
}

/** The four checks that need no world. */
export function onArrival(steps: readonly Step[], law: Law, known: Known): Refusal | undefined {
  return shape(steps, law) ?? verb(steps, law) ?? grounding(steps, law.verbs, known) ?? lawful(steps, law, known);
}

/** All six checks, on the step that falls due at this tick. */
export function whenDue(plan: HeldPlan, index: number, tick: number, law: Law, world: World): Refusal | undefined {
  const step = plan.steps[index] as Step;
  const numbered = (why: string | undefined): string | undefined => why && `step ${index + 1}: ${why}`;
  const expectedAt = plan.askedAt + spanOf(law.verbs, plan.steps.slice(0, index));
  return (
    onArrival(plan.steps, law, plan) ??
    refuse("reach", numbered(world.reach(plan.self, step))) ??
    refuse("freshness", numbered(lateness(tick - expectedAt, law) ?? world.freshness(plan.self, step, plan.view)))
  );
}

export function lateness(ticksLate: number, { staleness }: Law): string | undefined {
  return ticksLate > staleness ? `due ${ticksLate} ticks late, and staleness allows ${staleness}` : undefined;
}

/** The one freshness rule that runs on arrival. It refuses a plan if one that was asked for later has been accepted. */
export function overtaken(askedAt: number, newestAcceptedAt: number | undefined): Refusal | undefined {
  if (newestAcceptedAt === undefined || newestAcceptedAt <= askedAt) return undefined;
  return { failed: "freshness", reason: `overtaken by the plan asked at tick ${newestAcceptedAt}` };
}

function shape(steps: readonly Step[], { length }: Law): Refusal | undefined {
  if (steps.length === 0) return refuse("shape", "a plan of no steps");
  if (steps.length > length) return refuse("shape", `a plan of ${steps.length} steps, and the cap is ${length}`);
  const verbless = steps.findIndex((step) => step.verb === "");
  return verbless < 0 ? undefined : refuse("shape", `step ${verbless + 1} has no verb`);
}

function verb(steps: readonly Step[], { verbs, horizon }: Law): Refusal | undefined {
  const misspoken = eachStep("verb", steps, (step) => {
    const row = findVerb(verbs, step.verb);
    if (!row) return `${cite(step.verb)} is not in the table`;
    const wanted = Object.keys(row.args);
    const takes = `${row.name} takes ${wanted.join(" and ") || "nothing"}`;
    const extra = Object.keys(step.args).find((name) => !wanted.includes(name));
    if (extra) return `${takes}, and the step names ${extra}`;
    const missing = wanted.find((name) => step.args[name] === undefined);
    return missing && `${takes}, and the step names no ${missing}`;
  });
  const span = spanOf(verbs, steps);
  if (misspoken || span <= horizon) return misspoken;
  return refuse("verb", `a plan spanning ${span} ticks, and the horizon is ${horizon}`);
}

function grounding(steps: readonly Step[], verbs: VerbTable, known: Known): Refusal | undefined {
  return eachStep("grounding", steps, (step) => {
    for (const { argument, value } of argumentsOf(verbs, step)) {
      if (typeof value === "string") {
        if (argument.type !== "choice") return `${cite(value)} names no ${argument.type}`;
        if (!known.view.sets?.[argument.of]?.includes(value)) return `${cite(value)} is not among the ${argument.of}`;
      }
      if (argument.type === "body" && known.grounding?.every((body) => body !== value)) {
        return `body ${value} is not in the grounding set`;
      }
    }
    return undefined;
  });
}

function lawful(steps: readonly Step[], law: Law, { self }: Known): Refusal | undefined {
  return eachStep("law", steps, (step, index) => {
    const rule = brokenRule(law, step, steps.slice(0, index), self);
    return rule && `against the rule "${rule.name}"`;
  });
}

function eachStep(
  check: Check,
  steps: readonly Step[],
  objection: (step: Step, index: number) => string | undefined,
): Refusal | undefined {
  for (const [index, step] of steps.entries()) {
    const why = objection(step, index);
    if (why) return refuse(check, `step ${index + 1}: ${why}`);
  }
  return undefined;
}
