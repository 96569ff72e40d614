import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Controls as ControlChange, Hello, Now } from "../../shapes.js";
import { call } from "../data/api.js";
import { count, counted } from "../format.js";

const PACES = [1, 2, 5, 10, 20, 50, 100];

/** The reply is not used: the new state arrives as an event, on every open page. */
function control(change: ControlChange): Promise<unknown> {
  return call("controls", change);
}

export function Controls({ now: { tick, pace, paused } }: { now: Now }): VNode {
  const paces = [...new Set([...PACES, pace ?? 1])].sort((a, b) => a - b);
  return (
    <div class="controls">
      <span class="tick">
        tick <b>{count(tick)}</b>
      </span>
      {paused !== null && (
        <>
          <button type="button" class={paused ? "primary" : ""} onClick={() => control({ paused: !paused })}>
            {paused ? "Resume" : "Pause"}
          </button>
          <button type="button" disabled={!paused} onClick={() => control({ step: true })}>
            Step
          </button>
          <select
            aria-label="Pace"
            value={pace ?? "max"}
            onChange={(event) => control({ pace: Number(event.currentTarget.value) })}
          >
            {pace === null && <option value="max">full pace</option>}
            {paces.map((each) => (
              <option key={each} value={each}>
                {each} {each === 1 ? "tick" : "ticks"}/s
              </option>
            ))}
          </select>
        </>
      )}
    </div>
  );
}

interface ScrubberProps {
  recording: NonNullable<Hello["recording"]>;
  nested: boolean;
  tick: number;
}

export function Scrubber({ recording, nested, tick }: ScrubberProps): VNode {
  // The slider shows the tick that was asked for until the recording reaches it, so that it does not jump back.
  const [held, setHeld] = useState<number>();
  const seek = async (wanted: number): Promise<void> => {
    setHeld(wanted);
    await control({ tick: wanted });
    setHeld((newest) => (newest === wanted ? undefined : newest));
  };
  return (
    <section class="card scrubber" aria-label="Recording">
      <p>
        <span class="badge" data-tone="generate">
          Recording
        </span>{" "}
        <b>{recording.name}</b> <span class="quiet">No model is being asked.</span>
      </p>
      <input
        type="range"
        aria-label="Tick"
        min={1}
        max={recording.last_tick}
        value={held ?? tick}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <span class="quiet">{counted(recording.last_tick, "tick")}</span>
      {nested && (
        <a class="button" href="../">
          Back to the running world
        </a>
      )}
    </section>
  );
}
