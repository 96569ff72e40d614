// The inspector's two ways to do something to a character.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Answered, Standing, Told, Villager } from "../../shapes.js";
import { call, type Fetched } from "../data/api.js";
import { count, sentence } from "../format.js";

/** A form that posts its fields, and is emptied once they have been taken. */
function usePost<Reply>(
  path: string,
  bodyOf: (fields: FormData) => object,
): Fetched<Reply> & { waiting: boolean; onSubmit(event: SubmitEvent): void } {
  const [state, setState] = useState<Fetched<Reply> & { waiting: boolean }>({ waiting: false });
  const post = async (form: HTMLFormElement): Promise<void> => {
    setState({ waiting: true });
    const fetched = await call<Reply>(path, bodyOf(new FormData(form)));
    if (fetched.data) form.reset();
    setState({ ...fetched, waiting: false });
  };
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    void post(event.currentTarget as HTMLFormElement);
  };
  return { ...state, onSubmit };
}

const NOT_BLANK = ".*\\S.*";

export function TalkBox({ id, name }: Standing): VNode {
  const [words, setWords] = useState("");
  const { data, error, waiting, onSubmit } = usePost<Answered>(`villagers/${id}/talk`, (fields) => {
    setWords(String(fields.get("words")));
    return Object.fromEntries(fields);
  });
  return (
    <section aria-label="Talk">
      <form class="ask" onSubmit={onSubmit}>
        <input
          name="words"
          aria-label={`Say to ${name}`}
          placeholder={`Talk to ${name}, as a visitor`}
          required
          pattern={NOT_BLANK}
          maxLength={400}
          readOnly={waiting}
          autocomplete="off"
        />
        <button type="submit" disabled={waiting}>
          {waiting ? "Waiting…" : "Say"}
        </button>
      </form>
      {data && (
        <ul class="talk" aria-live="polite">
          <li>{words}</li>
          {data.reply !== null && <li class="own">{data.reply}</li>}
        </ul>
      )}
      {data?.why && <p class="reason">No reply: {data.why}</p>}
      {error && <p class="reason">{sentence(error)}</p>}
    </section>
  );
}

export function TellBox({ id, name, cast }: Pick<Standing, "id" | "name"> & { cast: Standing[] }): VNode {
  const { data, error, waiting, onSubmit } = usePost<Told>(`villagers/${id}/tell`, (fields) => ({
    text: fields.get("text"),
    weight: Number(fields.get("weight")),
    about: fields.get("about") ? [Number(fields.get("about"))] : undefined,
  }));
  return (
    <section aria-label="Plant a memory">
      <h3>Plant a memory</h3>
      <form class="ask tell" onSubmit={onSubmit}>
        <input
          name="text"
          aria-label="Memory"
          placeholder={`Somebody robbed ${name}`}
          required
          pattern={NOT_BLANK}
          maxLength={500}
          autocomplete="off"
        />
        <label>
          Weight <input name="weight" type="number" min={1} max={10} defaultValue="9" required />
        </label>
        <select name="about" aria-label="About">
          <option value="">About those it names</option>
          {cast.map((other) => (
            <option key={other.id} value={other.id}>
              About {other.name}
            </option>
          ))}
        </select>
        <button type="submit" disabled={waiting}>
          Plant
        </button>
      </form>
      {data && (
        <p class="quiet" role="status">
          {name} remembers "{data.text}" from the next tick.
        </p>
      )}
      {error && <p class="reason">{sentence(error)}</p>}
    </section>
  );
}

export function Planted({ planted }: Pick<Villager, "planted">): VNode {
  return (
    <section aria-label="Planted memories">
      <h3>Planted memories</h3>
      <ul class="history">
        {planted.map(({ tick, text, weight }, index) => (
          <li key={index}>
            <span>{text}</span>
            <small>
              weight {weight}, {tick === null ? "at the next tick" : `tick ${count(tick)}`}
            </small>
          </li>
        ))}
      </ul>
    </section>
  );
}
