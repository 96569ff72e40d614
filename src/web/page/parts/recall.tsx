import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { VISITOR } from "../../../game/view.js";
import type { Recalled, Story } from "../../shapes.js";
import { call, type Fetched } from "../data/api.js";
import { link } from "../data/route.js";
import { count, counted, sentence } from "../format.js";

const TERMS = ["recency", "importance", "relevance"] as const;

type Ranked = Recalled["memories"][number];
/** A memory that recall did not rank has no terms. */
type Listed = Pick<Ranked, "id" | "tick" | "text"> & Partial<Ranked>;

/** The memories that were in a prompt, then those that recall ranked in vain, and the grounding set. */
export function PromptMemories({ asked }: { asked: NonNullable<Story["asked"]> }): VNode {
  const shown = asked.shown.map((memory) => asked.memories.find(({ id }) => id === memory.id) ?? memory);
  const leftOut = asked.memories.filter((memory) => !memory.shown);
  return (
    <>
      <MemoryTable memories={shown} none="None." />
      {leftOut.length > 0 && (
        <details class="quiet left-out">
          <summary>{counted(leftOut.length, "memory", "memories")} recalled and left out</summary>
          <MemoryTable memories={leftOut} />
        </details>
      )}
      <Grounding grounding={asked.grounding} />
    </>
  );
}

function MemoryTable({ memories, none }: { memories: Listed[]; none?: string }): VNode {
  if (memories.length === 0) return <p class="quiet">{none}</p>;
  return (
    <table class="recalled">
      <thead>
        <tr>
          <th>Memory</th>
          {TERMS.map((term) => (
            <th key={term}>
              <abbr title={term}>{term.slice(0, 3)}</abbr>
            </th>
          ))}
          <th>score</th>
        </tr>
      </thead>
      <tbody>
        {memories.map((memory) => (
          <tr key={memory.id}>
            <td title={`Memory ${memory.id}, from tick ${count(memory.tick)}`}>{memory.text}</td>
            {memory.score === undefined ? (
              <td
                class="quiet"
                colSpan={TERMS.length + 1}
                title="Shown for being recent, though recall did not rank it"
              >
                recent
              </td>
            ) : (
              <>
                {TERMS.map((term) => (
                  <td key={term}>{memory[term]?.toFixed(2)}</td>
                ))}
                <td>
                  <b>{memory.score.toFixed(2)}</b>
                </td>
              </>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Grounding({ grounding }: Pick<Recalled, "grounding">): VNode {
  return (
    <p class="chips">
      <small>Grounding set</small>
      {grounding.map(({ id, name }) => (
        <a key={id} href={id === VISITOR ? undefined : link("village", id)}>
          {name}
        </a>
      ))}
    </p>
  );
}

export function RecallBox({ id, name }: { id: number; name: string }): VNode {
  const [reply, setReply] = useState<Fetched<Recalled> | "waiting">({});
  const asking = useRef<AbortController | undefined>(undefined);
  const cancel = (): void => asking.current?.abort();
  useEffect(() => cancel, []);
  const ask = async (form: HTMLFormElement): Promise<void> => {
    const question = String(new FormData(form).get("question")).trim();
    if (!question) return setReply({ error: "type a question first." });
    setReply("waiting");
    asking.current = new AbortController();
    setReply(await call<Recalled>(`villagers/${id}/recall`, { question }, asking.current.signal));
  };
  return (
    <section aria-label="Ask recall">
      <h3>Ask {name}'s memory</h3>
      <form
        class="ask"
        onSubmit={(event) => {
          event.preventDefault();
          void ask(event.currentTarget);
        }}
      >
        <input
          name="question"
          aria-label="Question"
          placeholder="Who has helped me?"
          maxLength={2000}
          autocomplete="off"
        />
        <button type="submit" disabled={reply === "waiting"}>
          {reply === "waiting" ? "Asking…" : "Ask"}
        </button>
        {reply === "waiting" && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
      </form>
      {reply !== "waiting" && reply.error && <p class="reason">{sentence(reply.error)}</p>}
      {reply !== "waiting" && reply.data && (
        <>
          <MemoryTable memories={reply.data.memories} none="Nothing came to mind." />
          <Grounding grounding={reply.data.grounding} />
        </>
      )}
    </section>
  );
}
