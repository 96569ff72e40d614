import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Standing } from "../../shapes.js";
import { link } from "../data/route.js";
import { STATES } from "../format.js";

const BY_NAME = new Intl.Collator(undefined, { numeric: true });
const STATE_ORDER = Object.keys(STATES);

const ORDERS = {
  "Cast order": () => 0,
  "By name": (a, b) => BY_NAME.compare(a.name, b.name),
  "By state": (a, b) => STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state),
} satisfies Record<string, (a: Standing, b: Standing) => number>;

type Order = keyof typeof ORDERS;

/** Without case or accents, so that "zoe" finds Zoë. */
const folded = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Everybody, with what they are doing. It is only hidden behind the inspector, so it keeps its filters and scroll. */
export function Roster({ standings, hidden }: { standings: Standing[]; hidden: boolean }): VNode {
  const [search, setSearch] = useState("");
  const [state, setState] = useState("");
  const [order, setOrder] = useState<Order>("Cast order");
  const shown = standings
    .filter((one) => folded(one.name).includes(folded(search.trim())) && (!state || one.state === state))
    .sort(ORDERS[order]);
  return (
    <div class="cast" hidden={hidden}>
      <header>
        <h2>Who is doing what</h2>
        <span class="quiet" role="status">
          {shown.length < standings.length ? `${shown.length} of ${standings.length}` : "Choose one to see why"}
        </span>
      </header>
      <div class="cast-filters">
        <input
          type="search"
          aria-label="Find by name"
          placeholder="Find by name"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select aria-label="State" value={state} onChange={(event) => setState(event.currentTarget.value)}>
          <option value="">Any state</option>
          {Object.entries(STATES).map(([name, { label }]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
        <select aria-label="Order" value={order} onChange={(event) => setOrder(event.currentTarget.value as Order)}>
          {Object.keys(ORDERS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      {shown.length === 0 && <p class="empty">{standings.length > 0 ? "Nobody matches." : "Nobody has joined yet."}</p>}
      <ul class="roster">
        {shown.map(({ id, name, state, words }) => (
          <li key={id}>
            <a href={link("village", id)} title={`${name}: ${words}`} data-opens={id}>
              <i class="dot" data-tone={STATES[state].tone} />
              <b>{name}</b>
              <span class={state === "on plan" ? "" : "quiet"}>{words}</span>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
