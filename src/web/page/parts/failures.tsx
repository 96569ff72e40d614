import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Failures, Queue } from "../../shapes.js";
import { call, type Fetched } from "../data/api.js";
import { count, counted, sentence } from "../format.js";
import { RequestCells, RequestHeads } from "./request-cells.js";

const MOST_SHOWN = 100;

interface Props {
  failures: Fetched<Failures>;
  /** Undefined in a recording, where nothing can be sent again. */
  jobs: Queue["jobs"] | undefined;
  noun: string;
}

/** The requests whose calls all failed, with a retry for one or all. */
export function FailedCalls({ failures: { data: failures, error }, jobs, noun }: Props): VNode {
  const [note, setNote] = useState("");
  const retry = async (path: string): Promise<void> => {
    const { data, error } = await call<{ requests: number[] }>(path, {});
    setNote(data ? `Sent ${counted(data.requests.length, "request")} again.` : sentence(error ?? ""));
  };
  const inQueue = new Set(jobs?.map(({ request }) => request));
  return (
    <section class="card queue" aria-label="Failed calls">
      <header>
        <h2>Failed calls</h2>
        <span class="quiet" role="status">
          {note}
        </span>
        {jobs && (
          <span class="exports">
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
              <RequestHeads noun={noun} />
              <th>Attempts</th>
              <th colSpan={2}>Cause</th>
            </tr>
          </thead>
          <tbody>
            {failures.slice(0, MOST_SHOWN).map(({ attempts, failure, message, ...asked }) => (
              <tr key={asked.request}>
                <RequestCells {...asked} />
                <td>{attempts}×</td>
                <td class="wide cause">
                  <span class="badge" data-tone="refused">
                    {failure}
                  </span>{" "}
                  {message.replace(`${failure}: `, "")}
                </td>
                <td>
                  {jobs && (
                    <button
                      type="button"
                      class="small"
                      aria-label={`Retry request ${asked.request}`}
                      disabled={inQueue.has(asked.request)}
                      onClick={() => retry(`failures/${asked.request}/retry`)}
                    >
                      {inQueue.has(asked.request) ? "Sent again" : "Retry"}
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
