import { toldApart } from "../game/names.js";
import type { BodyId } from "../game/verbs.js";
import type { World } from "../game/world.js";
import { describeStep } from "../law/describe.js";
import type { Law } from "../law/rules.js";
import type { PlannerState } from "./boundary.js";
import { scheduleOf, waitingLine } from "./waiting.js";

/** `busy` means that the game's `busy()` has said not to ask the character. */
export type CharacterState = "on plan" | "busy" | "being asked" | "unreachable" | "refused" | "waiting";

/** A character's one state, and why it is in it. */
export interface Standing {
  id: BodyId;
  /** With its id after it, as in "Guard #7", while somebody else in the cast has the same. */
  name: string;
  goal?: string;
  state: CharacterState;
  /** The state as a person reads it, such as "waiting: 3rd in line". */
  words: string;
  /** Its plan, if it is on one: the steps in words, and which of them is current, counting from 0. */
  plan?: { request: number; steps: string[]; index: number };
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

/** `outage` says why nobody can be asked, and when that is next tried. */
export function standingsOf(
  { scheduler: { characters }, plans }: PlannerState,
  world: World,
  law: Law,
  outage: string | undefined,
): Standing[] {
  const cast = toldApart(world.cast());
  const places = new Map(waitingLine(characters, plans, world, law, 0).map((id, index) => [id, index + 1]));
  const active = new Map(plans.active.map((plan) => [plan.self, plan]));

  const standing = (id: BodyId): Pick<Standing, "state" | "words" | "plan"> => {
    const plan = active.get(id);
    if (plan) {
      const { request, index, view } = plan;
      const steps = plan.steps.map((step) => describeStep(step, law.verbs, cast, view));
      const words = `on plan: step ${index + 1} of ${steps.length}, ${steps[index]}`;
      return { state: "on plan", words, plan: { request, steps, index } };
    }
    const busy = world.busy?.(id);
    if (busy) return { state: "busy", words: busy };
    if (outage) return { state: "unreachable", words: outage };
    const { open, lastError, restsUntil = 0 } = scheduleOf(characters, id);
    if (open) return { state: "being asked", words: `being asked for a ${open.kind}` };
    const place = places.get(id);
    const next = place
      ? `${place}${ENDINGS[ORDINALS.select(place)] ?? "th"} in line`
      : `next try at tick ${restsUntil}`;
    if (lastError?.how === "failed")
      return { state: "unreachable", words: `last call failed (${lastError.why}); ${next}` };
    if (lastError) return { state: "refused", words: `last answer refused (${lastError.why}); ${next}` };
    return { state: "waiting", words: `waiting: ${next}` };
  };
  return cast.map(({ id, name, goal }) => ({ id, name, ...(goal && { goal }), ...standing(id) }));
}
