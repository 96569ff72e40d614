import type { VNode } from "preact";
import type { Decision } from "../../shapes.js";
import { counted, percent } from "../format.js";

/** Each intention of a plan, among the options that came nearest to it. */
export function Choices({ decisions }: { decisions: Decision[] }): VNode {
  return (
    <>
      {decisions.map(({ chosen, offered, leading }, index) => (
        <section key={chosen}>
          <h3>
            {index === 0 ? "The choice" : "And then"} <small class="offered">of {counted(offered, "option")}</small>
          </h3>
          {leading.length === 0 ? (
            <p>
              {chosen} <small>(the server gave no probabilities)</small>
            </p>
          ) : (
            <ol class="options">
              {leading.map((option) => (
                <Option key={option.sentence} {...option} chosen={option.sentence === chosen} />
              ))}
            </ol>
          )}
        </section>
      ))}
    </>
  );
}

function Option({ sentence, probability, exact, chosen }: Decision["leading"][number] & { chosen: boolean }): VNode {
  return (
    <li aria-current={chosen || undefined} data-tone={chosen ? "plan" : "prompt"}>
      {sentence}
      <span class="track">
        <i class={exact ? "" : "bound"} style={{ width: `${100 * probability}%` }} />
      </span>
      <span>{probability < 0.01 ? "under 1%" : `${exact ? "" : "about "}${percent(probability)}`}</span>
    </li>
  );
}
