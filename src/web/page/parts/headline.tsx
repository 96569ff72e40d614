import type { VNode } from "preact";
import type { Now } from "../../shapes.js";
import { count, counted, duration, percent } from "../format.js";

/** Can this model on this machine keep up with this cast? */
export function Headline({ now }: { now: Now }): VNode {
  const { accepted, refused, queued, standings, round, model } = now;
  const waiting = standings.filter(({ state }) => state === "waiting" || state === "refused").length;
  const [, verdict, reason = now.meaning] = now.meaning.match(/^(.+?:)(.*)$/) ?? [];
  return (
    <section class="card headline" aria-label="Headline">
      <div>
        <p class="meaning">
          <b>{verdict}</b>
          {reason}
        </p>
        <RoundAgainstHorizon now={now} />
      </div>
      <dl class="figures">
        <Figure name="On plan" value={percent(now.on_plan_share)} note="of all their time" />
        <Figure
          name="Accepted"
          value={percent(accepted / (accepted + refused))}
          note={`of ${counted(accepted + refused, "plan")}`}
        />
        <Figure name="In the queue" value={count(queued)} note={`${count(waiting)} more waiting`} />
        <div class="model">
          <dt>Model</dt>
          <dd>
            <code>{model ?? "none"}</code>
            {round && <span class="quiet">{duration(round.plan_ms)} a plan</span>}
          </dd>
        </div>
      </dl>
    </section>
  );
}

function Figure({ name, value, note }: { name: string; value: string; note: string }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="value">{value}</dd>
      <dd class="quiet">{note}</dd>
    </div>
  );
}

/** Two bars on one scale. The round's has a slice for each villager. Habit drives the ticks by which it is the longer. */
function RoundAgainstHorizon({ now: { round, horizon, standings } }: { now: Now }): VNode {
  const ticks = round?.round_ticks ?? 0;
  const width = (part: number): string => `${(100 * part) / Math.max(ticks, horizon)}%`;
  return (
    <div class="race">
      <span>
        <b>Round</b> to ask everybody
      </span>
      <div class="track">
        <i
          class="sliced"
          data-tone="generate"
          style={{ width: width(ticks), "--slices": Math.min(standings.length, 60) }}
        />
      </div>
      <b>{round ? counted(ticks, "tick") : "–"}</b>
      <span>
        <b>Horizon</b> of one plan
      </span>
      <div class="track">
        <i data-tone="plan" style={{ width: width(horizon) }} />
        {ticks > 1.25 * horizon && <em>left to habit</em>}
      </div>
      <b>{counted(horizon, "tick")}</b>
    </div>
  );
}
