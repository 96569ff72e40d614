import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Cell, colourOf, describeGrid, gridOf, type Society } from "../../../measure/society.js";
import { useFetched } from "../data/api.js";
import { link, type Query, search, type ViewProps } from "../data/route.js";
import { count, sentence } from "../format.js";

const REFRESH_MS = 5000;

/** The address holds the API's own query: the span, the `what` that is shown, and the chosen `villager` and `other`. */
export function SocietyView({ now, route: { query } }: ViewProps): VNode {
  const version = `${now.history.id} ${Math.min(now.tick, Number(query.to ?? Infinity))}`;
  const { data: society, error } = useFetched<Society>(`society${search(query)}`, version, REFRESH_MS);
  const choose = ({ currentTarget: { name, value } }: { currentTarget: HTMLInputElement | HTMLSelectElement }): void =>
    location.assign(link("society", undefined, { ...query, [name]: value }));
  // The grid has up to 900 cells, so it is not rendered again for each new status.
  const grid = useMemo(() => society && <Grid society={society} query={query} />, [society, query]);
  const nothing = error ? sentence(error) : society && "Nobody has dealt with anybody in this span.";
  return (
    <div class="ledger society">
      <section class="card" aria-label="Who did what to whom">
        <header class="filters">
          <h2>Who did what to whom</h2>
          <select name="what" aria-label="Kind" value={query.what ?? ""} onChange={choose}>
            <option value="">Everything</option>
            {society?.kinds.map(({ what, label }) => (
              <option key={what} value={what}>
                {label}
              </option>
            ))}
          </select>
          {(["from", "to"] as const).map((end) => (
            <label key={`${end} ${query[end]}`}>
              {end} tick{" "}
              <input
                name={end}
                type="number"
                min={0}
                defaultValue={query[end]}
                placeholder={end === "to" ? "now" : "0"}
                onChange={choose}
              />
            </label>
          ))}
        </header>
        {society?.count ? grid : <p class="empty">{nothing}</p>}
      </section>
      <aside class="card side" aria-label="Dealings">
        {society && <Latest society={society} query={query} />}
      </aside>
    </div>
  );
}

interface Props {
  society: Society;
  query: Query;
}

/** Ids go as text, since a query leaves out a 0, which is the visitor's. */
function linkTo(query: Query, villager?: number, other?: number): string {
  return link("society", undefined, { ...query, villager: villager?.toString(), other: other?.toString() });
}

function Grid({ society, query }: Props): VNode {
  const { kinds, people } = society;
  const cells = gridOf(society);
  const here = link("society", undefined, query);
  return (
    <div class="pairs">
      <ul class="legend">
        {kinds.map(({ what, label }) => (
          <li key={what}>
            <i class="dot" style={{ background: colourOf(kinds, what) }} />
            {label}
          </li>
        ))}
      </ul>
      <table>
        <thead>
          <tr>
            <td class="quiet">by ↓ to →</td>
            {people.map(({ id, name }) => (
              <th key={id} scope="col">
                <span>{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {people.map((doer, row) => (
            <tr key={doer.id}>
              <th scope="row">
                <a href={linkTo(query, doer.id)}>{doer.name}</a>
              </th>
              {people.map((other, column) => {
                const [cell, href] = [cells[row]?.[column], linkTo(query, doer.id, other.id)];
                return <td key={other.id}>{cell && <PairLink cell={cell} href={href} chosen={href === here} />}</td>;
              })}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="quiet">{describeGrid(society)}</p>
    </div>
  );
}

function PairLink({ cell, href, chosen }: { cell: Cell; href: string; chosen: boolean }): VNode {
  const stops = cell.bands.map(({ colour, from, to }) => `${colour} ${100 * from}% ${100 * to}%`);
  const background = `linear-gradient(to right, ${stops.join(", ")})`;
  return (
    <a href={href} title={cell.title} aria-label={cell.title} aria-current={chosen || undefined} style={{ background }}>
      {cell.count}
    </a>
  );
}

/** Both ways between the chosen pair, all of one character's, or everybody's. */
function Latest({ society: { people, latest }, query }: Props): VNode {
  const chosen = [query.villager, query.other].filter((id) => id !== undefined);
  const names = chosen.map((id) => people.find((person) => person.id === Number(id))?.name ?? `#${id}`);
  return (
    <>
      <header>
        <h2 class="name">{names.join(" and ") || "Latest"}</h2>
        {chosen.length > 0 && <a href={linkTo(query)}>Show everybody</a>}
      </header>
      <div class="panel">
        <ul class="history">
          {latest.map(({ row, tick, words }, index) => (
            <li key={index}>
              <a href={link("ledger", row)}>#{row}</a>
              <span>{words}</span>
              <small>tick {count(tick)}</small>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
