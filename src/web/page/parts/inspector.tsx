import type { VNode } from "preact";
import { describeLoop } from "../../../measure/loops.js";
import type { Cast, Now, Standing, Villager } from "../../shapes.js";
import { useFetched, versionOf } from "../data/api.js";
import { link } from "../data/route.js";
import { count, STATES, sentence } from "../format.js";
import { Verdict } from "./badges.js";
import { Planted, TalkBox, TellBox } from "./outside.js";
import { PanelHead } from "./panel-head.js";
import { RecallBox } from "./recall.js";
import { RowStory } from "./story.js";

/** One character's state, plan and latest answer. `live` is false in a recording, where nothing can be asked or done. */
export function Inspector({ standing, now, live }: { standing: Standing; now: Now; live: boolean }): VNode {
  const { id, name, goal, state, words, plan } = standing;
  const { data: villager } = useFetched<Villager>(`villagers/${id}`, versionOf(now), 1500);
  const latest = villager?.rows.find(({ kind }) => kind === "plan");
  return (
    <>
      <PanelHead title={name} close={link("village")} />
      <div class="panel">
        <p class="quiet persona">{villager?.persona}</p>
        {goal && (
          <p>
            <b>Goal:</b> {goal}
          </p>
        )}
        <p class="standing" data-tone={STATES[state].tone}>
          {sentence(words)}
        </p>
        {now.loops
          .filter((loop) => loop.villager === name)
          .map((loop) => (
            <p key={loop.kind} class="reason">
              In a loop: {describeLoop(loop)}.
            </p>
          ))}
        {plan && (
          <ol class="steps" aria-label="Plan">
            {plan.steps.map((step, index) => (
              <li
                key={index}
                class={index < plan.index ? "done" : ""}
                aria-current={index === plan.index ? "step" : undefined}
              >
                {step}
              </li>
            ))}
          </ol>
        )}
        {live && <TalkBox {...standing} />}
        {latest ? (
          <RowStory key={latest.id} id={latest.id} version={words} upTo={now.tick} />
        ) : (
          villager && <p class="quiet">No plan has been answered for {name} yet.</p>
        )}
        {villager && <Words villager={villager} />}
        {live && <RecallBox id={id} name={name} />}
        {live && <TellBox id={id} name={name} cast={now.standings} />}
        {villager && villager.planted.length > 0 && <Planted planted={villager.planted} />}
        {villager && latest && <History villager={villager} />}
      </div>
    </>
  );
}

/** In place of the inspector, for a link to somebody who is not in the cast. */
export function Absent({ id, noun }: { id: number; noun: string }): VNode {
  const { data: cast, error } = useFetched<Cast>("villagers", id);
  const { name, ledger_name } = cast?.find((one) => one.id === id) ?? {};
  return (
    <>
      <PanelHead title={name ?? sentence(`${noun} ${id}`)} close={link("village")} />
      <p class="empty">
        {error ?? (cast && !name && `This world has no ${noun} with the id ${id}.`)}
        {name && (
          <>
            {name} is not in the cast now.{" "}
            <a href={link("ledger", undefined, { villager: ledger_name })}>See the ledger</a>.
          </>
        )}
      </p>
    </>
  );
}

function Words({ villager: { talk, thoughts } }: { villager: Villager }): VNode {
  return (
    <>
      {talk.length > 0 && (
        <section>
          <h3>Conversations</h3>
          <ul class="talk">
            {talk.map(({ id, tick, text, own }) => (
              <li key={id} class={own ? "own" : ""}>
                {sentence(text)} <small>tick {count(tick)}</small>
              </li>
            ))}
          </ul>
        </section>
      )}
      {thoughts.length > 0 && (
        <section>
          <h3>Reflections</h3>
          {thoughts.map(({ id, tick, text, drawn_from }) => (
            <figure key={id} class="thought">
              <blockquote>{sentence(text)}</blockquote>
              <figcaption>
                <small>At tick {count(tick)}, drawn from</small>
                <ul>
                  {drawn_from.map((source) => (
                    <li key={source.id}>{source.text}</li>
                  ))}
                </ul>
              </figcaption>
            </figure>
          ))}
        </section>
      )}
    </>
  );
}

function History({ villager: { ledger_name, rows } }: { villager: Villager }): VNode {
  return (
    <section>
      <h3>In the ledger</h3>
      <ul class="history">
        {rows.map((row) => (
          <li key={row.id}>
            <a href={link("ledger", row.id, { villager: ledger_name })}>#{row.id}</a>
            <span>
              {row.kind} at tick {count(row.tick)}
            </span>
            <Verdict failed={row.failed} />
          </li>
        ))}
      </ul>
    </section>
  );
}
