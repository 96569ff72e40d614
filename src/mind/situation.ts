import { type Character, nameOf } from "../game/view.js";
import type { Asking } from "../law/request.js";
import type { MindSettings } from "./settings.js";

const ALONE = "nobody in sight";

const inSight = (name: string): string => `${name} in sight`;

/** The line that recall is asked with. It is worded as sightings are, so that it brings those bodies to mind. */
export function situationLine({ topic, view }: Asking, cast: readonly Character[], thinking: MindSettings): string {
  if (topic.kind === "reflection") return thinking.reflection.question;
  if (topic.kind === "line") return inSight(nameOf(cast, topic.hearer));
  const [nearest] = view.sees;
  if (!nearest) return ALONE;
  if (thinking.profile.situation === "nearest") return inSight(nameOf(cast, nearest.id));
  return view.sees
    .map(
      ({ id, distance }) =>
        inSight(nameOf(cast, id)) + (distance === undefined ? "" : `, ${distance.toFixed(1)} cells off`),
    )
    .join("; ");
}

/** Every line that can be embedded before it is needed, which spares a plan the swap to the embedder. */
export function foreseenLines(cast: readonly Character[], thinking: MindSettings): string[] {
  return [ALONE, thinking.reflection.question, ...cast.map(({ name }) => inSight(name))];
}

/** A full situation line hardly ever repeats, so it is embedded afresh and not kept. */
export function isForeseen({ topic }: Asking, thinking: MindSettings): boolean {
  return topic.kind !== "plan" || thinking.profile.situation === "nearest";
}
