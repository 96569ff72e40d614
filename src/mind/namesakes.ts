import { namesakesIn, numbered, toldApartBy } from "../game/names.js";
import { bodiesIn, type Character } from "../game/view.js";
import type { Asking } from "../law/request.js";
import { relabelled } from "../law/words.js";
import type { Memory } from "./recall.js";

/**
 * Numbers the namesakes who meet in one plan's scene, in the cast and in the memories that are about them. The model can
 * then tell which guard stole the key, and act on that one.
 */
export function withNamesakesApart(
  { self, view }: Asking,
  shown: readonly Memory[],
  cast: readonly Character[],
): [shown: readonly Memory[], cast: readonly Character[]] {
  const apart = toldApartBy(self, [...bodiesIn(view), ...shown.flatMap(({ about }) => about)], cast);
  const renamed = cast.filter((character, at) => character !== apart[at]);
  const reworded = (memory: Memory): Memory => {
    const subjects = renamed.filter(({ id }) => memory.about.includes(id));
    const unclear = namesakesIn(subjects);
    const text = subjects
      .filter(({ id }) => !unclear.has(id))
      .reduce((words, subject) => relabelled(words, subject.name, numbered(subject), cast), memory.text);
    return { ...memory, text };
  };
  return [shown.map(reworded), apart];
}
