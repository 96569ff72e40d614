import type { VNode } from "preact";
import { withLedgerName } from "../../../game/names.js";
import { CHECKS, ROW_KINDS } from "../../../law/verdict.js";
import type { Cast, LedgerPage, Refusals, Row } from "../../shapes.js";
import { useFetched, versionOf } from "../data/api.js";
import type { ViewProps } from "../data/route.js";
import { link, type Query, search } from "../data/route.js";
import { count, counted, sentence } from "../format.js";
import { Verdict } from "../parts/badges.js";
import { PanelHead, useFocusOnClose } from "../parts/panel-head.js";
import { RowStory } from "../parts/story.js";

export function LedgerView({ hello, now, route: { id, query } }: ViewProps): VNode {
  const { before, after, ...filter } = query;
  const noun = sentence(hello.game.noun.one);
  useFocusOnClose(id);
  // Rows are only ever added at the top, so a page below an id never changes.
  const version = hello.recording || before ? 0 : versionOf(now);
  const { data: page, error } = useFetched<LedgerPage>(`ledger${search({ ...query, limit: 25 })}`, version);
  const { data: cast = [] } = useFetched<Cast>("villagers", version, 5000);
  const names = new Map(cast.map(({ name, ledger_name }) => [ledger_name, withLedgerName(name, ledger_name)]));
  const labels: Record<string, string> = { villager: noun, kind: "Kind", verdict: "Verdict", failed: "Check" };
  const choices = {
    villager: ["Everybody", ...names.keys()],
    kind: ["Every kind", ...ROW_KINDS],
    verdict: ["Every verdict", "accepted", "refused"],
    failed: ["Every check", ...CHECKS],
  };
  return (
    <div class="ledger">
      <section class="card" aria-label="Ledger">
        <header class="filters">
          {Object.entries(choices).map(([name, [all, ...each]]) => (
            <select
              key={name}
              aria-label={labels[name]}
              value={filter[name] ?? ""}
              onChange={(event) =>
                location.assign(link("ledger", id, { ...filter, [name]: event.currentTarget.value }))
              }
            >
              <option value="">{all}</option>
              {each.map((value) => (
                <option key={value} value={value}>
                  {name === "villager" ? names.get(value) : value}
                </option>
              ))}
            </select>
          ))}
          <span class="exports">
            {["csv", "jsonl"].map((format) => (
              <a key={format} class="button" download href={`api/ledger/export${search({ ...filter, format })}`}>
                Export {format.toUpperCase()}
              </a>
            ))}
          </span>
        </header>
        {page?.rows.length ? (
          <Rows rows={page.rows} chosen={id} query={query} noun={noun} />
        ) : (
          <p class="empty">{error ?? (page && "No row is like that yet.")}</p>
        )}
        <footer class="pages">
          {(before || after) && (
            <a class="button" href={link("ledger", id, filter)}>
              Newest
            </a>
          )}
          {(before || after) && page?.previous && (
            <a class="button" href={link("ledger", id, { ...filter, after: page.previous })}>
              Newer
            </a>
          )}
          {page?.next && (
            <a class="button" href={link("ledger", id, { ...filter, before: page.next })}>
              Older
            </a>
          )}
        </footer>
      </section>
      <aside class="card side" aria-label="Inspector">
        {id === undefined ? (
          <RefusalCounts filter={filter} version={hello.recording ? 0 : versionOf(now)} />
        ) : (
          <>
            <PanelHead key={id} title={`Row ${id}`} close={link("ledger", undefined, query)} />
            <div class="panel">
              <RowStory key={id} id={id} standings={now.standings} />
            </div>
          </>
        )}
      </aside>
    </div>
  );
}

interface RowsProps {
  rows: Row[];
  chosen: number | undefined;
  query: Query;
  noun: string;
}

function Rows({ rows, chosen, query, noun }: RowsProps): VNode {
  return (
    <table class="rows">
      <thead>
        <tr>
          <th>Row</th>
          <th>Tick</th>
          <th>{noun}</th>
          <th>Kind</th>
          <th>Verdict</th>
          <th>Answer</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id} class={row.id === chosen ? "chosen" : ""}>
            <td>
              <a class="whole-row" href={link("ledger", row.id, query)} data-opens={row.id}>
                #{row.id}
              </a>
            </td>
            <td class="quiet">{count(row.tick)}</td>
            <td>
              <b class="who">{row.villager}</b>
            </td>
            <td class="quiet">{row.kind}</td>
            <td>
              <Verdict failed={row.failed} />
            </td>
            <td class="wide">
              <code>{row.answer}</code>
              {row.reason && <span class="reason">{row.reason}</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function RefusalCounts({ filter, version }: { filter: Query; version: unknown }): VNode | null {
  const { data } = useFetched<Refusals>(`refusals${search(filter)}`, version, 5000);
  if (!data) return null;
  const most = Math.max(1, ...data.checks.map(({ rows }) => rows));
  return (
    <>
      <header>
        <h2>Refusals</h2>
        <span class="quiet">in the newest {counted(data.rows, search(filter) ? "matching row" : "row")}</span>
      </header>
      <div class="panel">
        <section>
          <h3>By check, in the order that they run</h3>
          {data.checks.map(({ check, rows }) => (
            <a key={check} class="tally" href={link("ledger", undefined, { ...filter, failed: check })}>
              {check}
              <span class="track">
                <i data-tone="refused" style={{ width: `${(100 * rows) / most}%` }} />
              </span>
              <b>{count(rows)}</b>
            </a>
          ))}
        </section>
        <section>
          <h3>By reason, with one example of each</h3>
          {data.reasons.length === 0 && <p class="quiet">Nothing has been refused.</p>}
          <ul class="reasons">
            {data.reasons.map(({ check, reason, rows }) => (
              <li key={`${check} ${reason}`}>
                <span>
                  {reason} <small>{check}</small>
                </span>
                <b>{count(rows)}</b>
              </li>
            ))}
          </ul>
        </section>
      </div>
    </>
  );
}
