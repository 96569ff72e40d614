// What plans are made of, and where their walks end. It only reads the state, so no hash depends on it.
import { isDeepStrictEqual } from "node:util";
import { distanceBetween, findVerb, isWalk, type Step, spanOf, type VerbTable } from "../game/verbs.js";
import type { View } from "../game/view.js";
import type { Happened, World } from "../game/world.js";
import { labelsOf } from "../law/describe.js";
import type { PlanState } from "../schedule/plans.js";

/** A walk has arrived if it ends on its goal or on one of the eight cells round it. */
const ARRIVED_CELLS = 1.5;
/** A sequence is a key in the store, and a key must fit in a third of a page. */
const LONGEST_SEQUENCE = /^.{0,500}/su;

/** A plan's verbs and named places, such as "go pond, hand". People, things and amounts are left out. */
export function sequenceOf(steps: readonly Step[], verbs: VerbTable, view: View): string {
  const words = steps.flatMap((step, at) => {
    const verb = findVerb(verbs, step.verb);
    if (!verb || walksOn(step, steps[at + 1], verbs)) return [];
    const places = Object.entries(labelsOf(step, verbs, [], view)).filter(([name, label]) =>
      verb.args[name]?.type === "cell" ? Object.hasOwn(view.places ?? {}, label) : isWalk(verb),
    );
    return [verb.name, ...places.map(([, label]) => label)].join(" ");
  });
  return LONGEST_SEQUENCE.exec(words.join(", "))?.[0] ?? "";
}

/**
 * For each walk that the last tick finished, whether it arrived. Call it before the boundary moves the plans on.
 * Where the view has no cell to go by, the game's word in `ended` is taken, and with neither the walk is left out.
 */
export function arrivalsIn({ active, tick }: PlanState, world: World, happened: Happened, verbs: VerbTable): boolean[] {
  return active.flatMap(({ self, steps, index, since }) => {
    const step = steps[index] as Step;
    if (!isWalkStep(step, verbs) || happened.interrupted?.includes(self)) return [];
    const how = happened.ended?.find(({ character }) => character === self)?.how;
    if (how === "failed") return false;
    const over = how === "done" || (happened.tick ?? tick + 1) - since >= spanOf(verbs, [step]);
    if (!over || walksOn(step, steps[index + 1], verbs) || !world.cast().some(({ id }) => id === self)) return [];

    const [goal] = Object.values(step.args);
    const at = typeof goal === "object" && world.view(self).at;
    if (at) return distanceBetween(goal, at) <= ARRIVED_CELLS;
    return how === "done" ? true : [];
  });
}

/** Repeated steps to one goal are one walk. */
function walksOn(step: Step, next: Step | undefined, verbs: VerbTable): boolean {
  return isWalkStep(step, verbs) && isDeepStrictEqual(step, next);
}

function isWalkStep(step: Step, verbs: VerbTable): boolean {
  const verb = findVerb(verbs, step.verb);
  return verb !== undefined && isWalk(verb);
}
