import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { World } from "../game/world.js";
import { describeStep } from "../law/describe.js";
import type { Law } from "../law/rules.js";
import type { PlanState } from "./plans.js";
import { type Schedules, scheduleOf, waitingLine } from "./waiting.js";

/** `busy` is the game's own word for a character that is not asked: in the village, feeding. */
export type State = "on plan" | "busy" | "being asked" | "unreachable" | "refused" | "waiting";

/** A character's one state, and why it is in it. */
export interface Standing {
  id: BodyId;
  name: string;
  state: State;
  /** The state as a person reads it, such as "waiting: 3rd in line". */
  words: string;
  plan?: { request: number; steps: string[]; index: number };
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

/** `outage` says why nobody can be asked, and when that is next tried. */
export function standingsOf(
  turns: Schedules,
  stage: PlanState,
  world: World,
  law: Law,
  outage: string | undefined,
): Standing[] {
  const cast = world.cast();
  const places = new Map(waitingLine(turns, stage, world, law, 0).map((id, index) => [id, index + 1]));
  const cursors = new Map(stage.cursors.map((cursor) => [cursor.self, cursor]));

  const standing = ({ id }: Character): Pick<Standing, "state" | "words" | "plan"> => {
    const cursor = cursors.get(id);
    if (cursor) {
      const { request, index, view } = cursor;
      const steps = cursor.steps.map((step) => describeStep(step, law.verbs, cast, view));
      const words = `on plan: step ${index + 1} of ${steps.length}, ${steps[index]}`;
      return { state: "on plan", words, plan: { request, steps, index } };
    }
    const busy = world.busy?.(id);
    if (busy) return { state: "busy", words: busy };
    if (outage) return { state: "unreachable", words: outage };
    const { open, setback, restsUntil = 0 } = scheduleOf(turns, id);
    if (open) return { state: "being asked", words: `being asked for a ${open.kind}` };
    const place = places.get(id);
    const next = place
      ? `${place}${ENDINGS[ORDINALS.select(place)] ?? "th"} in line`
      : `next try at tick ${restsUntil}`;
    if (setback?.how === "failed") return { state: "unreachable", words: `last call failed (${setback.why}); ${next}` };
    if (setback) return { state: "refused", words: `last answer refused (${setback.why}); ${next}` };
    return { state: "waiting", words: `waiting: ${next}` };
  };
  return cast.map((character) => ({ id: character.id, name: character.name, ...standing(character) }));
}
