import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failures } from "../../shapes.js";
import { call, useFetched } from "../data/api.js";
import type { ViewProps } from "../data/route.js";
import { count, counted, sentence } from "../format.js";

const MOST_SHOWN = 100;

export function QueueView({ hello, now }: ViewProps): VNode {
  const live = !hello.recording;
  const [note, setNote] = useState("");
  // A retry is answered even while the world is paused, so the list is fetched on every event, not on every tick.
  const { data: failures, error } = useFetched<Failures>("failures", live && now, 1000);
  const retry = async (path: string): Promise<void> => {
    const { data, error } = await call<{ requests: number[] }>(path, {});
    setNote(
      data
        ? `Sent ${counted(data.requests.length, "request")} again. Each leaves this list once it is answered.`
        : sentence(error ?? ""),
    );
  };
  return (
    <section class="card queue" aria-label="Failed calls">
      <header>
        <h2>Failed calls</h2>
        <span class="quiet" role="status">
          {note}
        </span>
        {live && (
          <span class="exports">
            <a class="button" href="board" target="_blank" rel="noopener">
              Open bull-board
            </a>
            <button type="button" class="primary" disabled={!failures?.length} onClick={() => retry("failures/retry")}>
              Retry all
            </button>
          </span>
        )}
      </header>
      {failures?.length ? (
        <table class="rows">
          <thead>
            <tr>
              <th>Request</th>
              <th>Tick</th>
              <th>{sentence(hello.game.noun.one)}</th>
              <th>Kind</th>
              <th>Attempts</th>
              <th colSpan={2}>Cause</th>
            </tr>
          </thead>
          <tbody>
            {failures.slice(0, MOST_SHOWN).map(({ request, tick, villager, kind, attempts, failure, message }) => (
              <tr key={request}>
                <td>{request}</td>
                <td class="quiet">{count(tick)}</td>
                <td>
                  <b class="who">{villager}</b>
                </td>
                <td class="quiet">{kind}</td>
                <td>{attempts}×</td>
                <td class="wide cause">
                  <span class="badge" data-tone="refused">
                    {failure}
                  </span>{" "}
                  {message.replace(`${failure}: `, "")}
                </td>
                <td>
                  {live && (
                    <button
                      type="button"
                      class="small"
                      aria-label={`Retry request ${request}`}
                      onClick={() => retry(`failures/${request}/retry`)}
                    >
                      Retry
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p class="empty">
          {error ??
            (failures &&
              "No request is without an answer. One whose every attempt fails is listed here, to be sent again.")}
        </p>
      )}
      {failures && failures.length > MOST_SHOWN && (
        <p class="empty">And {count(failures.length - MOST_SHOWN)} older ones.</p>
      )}
    </section>
  );
}
