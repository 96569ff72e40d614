import type { VNode } from "preact";
import type { Failures, Queue } from "../../shapes.js";
import { type Fetched, useFetched, usePulse } from "../data/api.js";
import { link, type ViewProps } from "../data/route.js";
import { duration, sentence } from "../format.js";
import { Verdict } from "../parts/badges.js";
import { FailedCalls } from "../parts/failures.js";
import { RequestCells, RequestHeads } from "../parts/request-cells.js";

const REFRESH_MS = 1000;

const JOB_STATES: Record<Queue["jobs"][number]["state"], { label: string; tone: string }> = {
  active: { label: "active", tone: "generate" },
  waiting: { label: "waiting", tone: "unreachable" },
  delayed: { label: "to be tried again", tone: "refused" },
};

export function QueueView({ hello }: ViewProps): VNode {
  const live = !hello.recording;
  const noun = sentence(hello.game.noun.one);
  // Jobs age, and are retried from elsewhere, while the world stands still. So these go by the clock and not by ticks.
  const pulse = usePulse(REFRESH_MS);
  const queue = useFetched<Queue>("queue", live && pulse, 0);
  const failures = useFetched<Failures>("failures", live && pulse, 0);
  const { jobs = [], recovered = [] } = queue.data ?? {};
  return (
    <>
      {live && <Jobs queue={queue} noun={noun} />}
      <FailedCalls failures={failures} jobs={live ? jobs : undefined} noun={noun} />
      {recovered.length > 0 && <Recovered recovered={recovered} noun={noun} />}
    </>
  );
}

function Jobs({ queue: { data, error }, noun }: { queue: Fetched<Queue>; noun: string }): VNode {
  return (
    <section class="card queue" aria-label="Jobs">
      <header>
        <h2>Jobs</h2>
        <span class="exports">
          <a class="button" href="board" target="_blank" rel="noopener">
            Open bull-board
          </a>
        </span>
      </header>
      <div class="jobs">
        {data?.jobs.length ? (
          <table class="rows">
            <thead>
              <tr>
                <RequestHeads noun={noun} />
                <th>Age</th>
                <th>State</th>
              </tr>
            </thead>
            <tbody>
              {data.jobs.map(({ id, state, attempts, age_ms, active_ms, ...asked }) => (
                <tr key={`${id} ${state}`}>
                  <RequestCells {...asked} />
                  <td>{duration(age_ms)}</td>
                  <td class="rest">
                    <span class="badge" data-tone={JOB_STATES[state].tone}>
                      {JOB_STATES[state].label}
                    </span>{" "}
                    <span class="quiet">
                      {active_ms !== null && `for ${duration(active_ms)}`}
                      {attempts > 0 && ` (attempt ${attempts + 1})`}
                    </span>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        ) : (
          <p class="empty">{error ? sentence(error) : data && "No job is active or waiting."}</p>
        )}
      </div>
    </section>
  );
}

function Recovered({ recovered, noun }: Pick<Queue, "recovered"> & { noun: string }): VNode {
  return (
    <section class="card queue" aria-label="Answered after failing">
      <header>
        <h2>Answered after failing</h2>
        <span class="quiet">newest first</span>
      </header>
      <table class="rows">
        <thead>
          <tr>
            <RequestHeads noun={noun} />
            <th>Row</th>
            <th>Verdict</th>
          </tr>
        </thead>
        <tbody>
          {recovered.map(({ row, failed, ...asked }) => (
            <tr key={asked.request}>
              <RequestCells {...asked} />
              <td>
                <a class="whole-row" href={link("ledger", row)}>
                  #{row}
                </a>
              </td>
              <td class="rest">
                <Verdict failed={failed} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
