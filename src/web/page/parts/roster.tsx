import type { VNode } from "preact";
import type { Standing } from "../../shapes.js";
import { link } from "../data/route.js";
import { STATES } from "../format.js";

/** Everybody, with the one reason for what they are doing. */
export function Roster({ standings }: { standings: Standing[] }): VNode {
  return (
    <>
      <header>
        <h2>Who is doing what</h2>
        <span class="quiet">Choose one to see why</span>
      </header>
      <ul class="roster">
        {standings.map(({ id, name, state, words }) => (
          <li key={id}>
            <a href={link("village", id)} title={words}>
              <i class="dot" data-tone={STATES[state].tone} />
              <b>{name}</b>
              <span class={state === "on plan" ? "" : "quiet"}>{words}</span>
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
