import type { VNode } from "preact";
import type { Standing, Story } from "../../shapes.js";
import { useFetched } from "../data/api.js";
import { link } from "../data/route.js";
import { count, counted, duration, STATES, sentence } from "../format.js";
import { Verdict } from "./badges.js";
import { Choices } from "./choices.js";
import { PromptMemories } from "./recall.js";

interface Props {
  id: number;
  /** The row is read again when this changes, as a later step of it may have been refused. */
  version?: unknown;
  /** With these, it begins with whose row it is, and how that villager stands now. */
  standings?: Standing[];
  /** Leaves out what became of the row after this tick, which a recording already knows. */
  upTo?: number;
}

/** One ledger row: its choices, verdict, answer, memories and prompt. */
export function RowStory({ id, version, standings, upTo = Infinity }: Props): VNode {
  const { data, error } = useFetched<Story>(`ledger/${id}`, version);
  if (!data) return <p class="quiet">{error && sentence(error)}</p>;
  const { row, asked } = data;
  const ended = asked?.ended && asked.ended.id !== row.id && asked.ended.tick <= upTo ? asked.ended : null;
  const standing = standings?.find(({ id }) => id === data.character);
  return (
    <>
      {asked?.abandoned && (
        <p class="reason">This is from history {asked.history}. A load or a new game has left it behind.</p>
      )}
      {standing && (
        <>
          <p>
            <a href={link("village", standing.id)}>{standing.name}</a>{" "}
            {asked && !row.failed ? asked.words : `had a ${row.kind} ${row.verdict}.`}
          </p>
          <p class="standing" data-tone={STATES[standing.state].tone}>
            Now {standing.words}
          </p>
        </>
      )}
      {asked && <Choices decisions={asked.decisions} />}
      <section>
        <h3>
          <span>
            {row.kind === "step" ? "Refused when due" : "The answer"} <a href={link("ledger", row.id)}>#{row.id}</a>
          </span>
          <Verdict failed={row.failed} />
        </h3>
        {row.reason && <p class="reason">{sentence(row.reason)}</p>}
        <pre class="answer">{asked?.answer ?? row.answer}</pre>
        {asked && row.kind === "step" && (
          <p class="quiet">
            That is the answer of <a href={link("ledger", asked.row)}>#{asked.row}</a>, which was accepted when it came.
          </p>
        )}
        {ended && (
          <p class="reason">
            Refused when due, by {ended.failed}, at tick {count(ended.tick)}: {ended.reason} (
            <a href={link("ledger", ended.id)}>#{ended.id}</a>)
          </p>
        )}
        {row.kind !== "step" && <small>{factsOf(data).join(" · ")}</small>}
      </section>
      {asked?.thinking && (
        <details>
          <summary>The model's thinking</summary>
          <pre>{asked.thinking}</pre>
        </details>
      )}
      {asked && (
        <>
          <section>
            <h3>Memories in the prompt</h3>
            <PromptMemories asked={asked} />
          </section>
          <section>
            <h3>The exact prompt</h3>
            <pre class="prompt">{asked.prompt ?? "It has been pruned."}</pre>
          </section>
        </>
      )}
    </>
  );
}

function factsOf({ row, asked }: Story): string[] {
  const facts = [
    `asked at tick ${count(row.tick)}`,
    asked?.adopted && `adopted at ${count(asked.adopted)}`,
    asked && duration(asked.busy_ms),
    asked && asked.attempts > 1 && counted(asked.attempts, "attempt"),
    `${count(row.tokens_in)} tokens in, ${count(row.tokens_out)} out`,
    row.model,
  ];
  return facts.filter((fact) => typeof fact === "string");
}
