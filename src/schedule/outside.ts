import type { OutsideAct } from "../game/outside.js";
import { VISITOR } from "../game/view.js";
import type { Happened, World } from "../game/world.js";

/** Has the world make each edit, and gives the other acts as if they had happened in its last tick. */
export function takeActs(acts: readonly OutsideAct[], world: World, happened: Happened): Happened {
  if (acts.length === 0) return happened;
  const [memories, said] = [[...(happened.memories ?? [])], [...(happened.said ?? [])]];
  for (const act of acts) {
    if (act.kind === "memory") memories.push(act.memory);
    else if (act.kind === "visit") said.push({ speaker: VISITOR, hearer: act.hearer, words: act.words });
    else world.edit?.(act.change);
  }
  return { ...happened, memories, said };
}
