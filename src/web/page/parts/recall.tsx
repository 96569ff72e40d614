import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Recalled } from "../../shapes.js";
import { call, type Fetched } from "../data/api.js";
import { link } from "../data/route.js";
import { count, sentence } from "../format.js";

const TERMS = ["recency", "importance", "relevance"] as const;

/** Ranked memories with the three terms of each score, and the grounding set. */
export function RecalledMemories({ recalled: { memories, grounding } }: { recalled: Recalled }): VNode {
  return (
    <>
      {memories.length === 0 ? (
        <p class="quiet">Nothing came to mind.</p>
      ) : (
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
              <tr key={memory.id} class={memory.shown === false ? "quiet" : ""}>
                <td
                  title={`Memory ${memory.id}, from tick ${count(memory.tick)}${memory.shown === false ? "; not in the prompt" : ""}`}
                >
                  {memory.text}
                </td>
                {TERMS.map((term) => (
                  <td key={term}>{memory[term].toFixed(2)}</td>
                ))}
                <td>
                  <b>{memory.score.toFixed(2)}</b>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <p class="chips">
        <small>Grounding set</small>
        {grounding.map(({ id, name }) => (
          <a key={id} href={link("village", id)}>
            {name}
          </a>
        ))}
      </p>
    </>
  );
}

export function RecallBox({ id, name }: { id: number; name: string }): VNode {
  const [reply, setReply] = useState<Fetched<Recalled> | "waiting">({});
  const ask = async (form: HTMLFormElement): Promise<void> => {
    const question = String(new FormData(form).get("question")).trim();
    if (!question) return setReply({ error: "type a question first." });
    setReply("waiting");
    setReply(await call<Recalled>(`villagers/${id}/recall`, { question }));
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
      </form>
      {reply !== "waiting" && reply.error && <p class="reason">{sentence(reply.error)}</p>}
      {reply !== "waiting" && reply.data && <RecalledMemories recalled={reply.data} />}
    </section>
  );
}
