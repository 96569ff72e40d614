import type { VNode } from "preact";
import { describeLoop, LOOP_ADVICE } from "../../../measure/loops.js";
import type { Now } from "../../shapes.js";
import { link } from "../data/route.js";
import { count } from "../format.js";

/** Who is in a loop. It is one line until it is opened, so that the page below does not jump. */
export function Loops({ now: { loops, standings } }: { now: Now }): VNode | null {
  const [longest] = loops;
  if (!longest) return null;
  return (
    <details class="loops">
      <summary>
        <b>In a loop:</b> {describeLoop(longest)}
        {loops.length > 1 && `, and ${count(loops.length - 1)} more`}
      </summary>
      <ul>
        {loops.map((loop) => (
          <li key={`${loop.kind} ${loop.villager}`}>
            <a href={link("village", standings.find(({ name }) => name === loop.villager)?.id)}>{describeLoop(loop)}</a>
          </li>
        ))}
      </ul>
      <p class="quiet">{LOOP_ADVICE}</p>
    </details>
  );
}
