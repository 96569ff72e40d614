import type { VNode } from "preact";
import { describeSpan } from "../../../measure/span.js";
import type { Now } from "../../shapes.js";
import { count, counted, duration, percent } from "../format.js";
import { Loops } from "./loops.js";

/** Can this model on this machine keep up with this cast? */
export function Headline({ now }: { now: Now }): VNode {
  const { accepted, refused, queued, standings, round, model, advice } = now;
  const waiting = standings.filter(({ state }) => state === "waiting" || state === "refused").length;
  const [, verdict, reason = now.meaning] = now.meaning.match(/^(.+?:)(.*)$/) ?? [];
  return (
    <section class="card headline" aria-label="Headline">
      <div>
        <div class="verdict">
          <p class="meaning">
            <b>{verdict}</b>
            {reason}
          </p>
          {/* Trouble's advice is in the banner already. */}
          {advice !== now.trouble && <p class="advice">{advice}</p>}
        </div>
        <RoundAgainstPlans now={now} />
        <Loops now={now} />
      </div>
      <dl class="figures">
        <Figure name="On plan" value={percent(now.on_plan_share)} note="of their time" />
        <Figure
          name="Accepted"
          value={percent(accepted / (accepted + refused))}
          note={`of ${counted(accepted + refused, "plan")}`}
        />
        <Figure name="In the queue" value={count(queued)} note={`${count(waiting)} more waiting`} />
        <div class="span quiet">
          <dt>Shares of</dt>
          <dd>
            this run (run {now.run}), since tick {count(now.from_tick)}
            {now.driven_by_game.length > 0 && `, without ${count(now.driven_by_game.length)} that the game drives`}
          </dd>
        </div>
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

/** Three bars on one scale. The round's has a slice for each villager. Habit drives the ticks by which it outlasts a plan. */
function RoundAgainstPlans({ now }: { now: Now }): VNode {
  const { round, round_span, horizon, plan_ticks, steered, pace_seen } = now;
  const [ticks, lasts] = [round?.round_ticks ?? 0, plan_ticks ?? 0];
  const scale = Math.max(ticks, horizon);
  const width = (part: number): string => `${(100 * part) / scale}%`;
  return (
    <div class="race">
      <span>
        <b>Round</b> to ask everybody
      </span>
      <div class="track">
        <i class="sliced" data-tone="generate" style={{ width: width(ticks), "--slices": Math.min(steered, 60) }} />
      </div>
      <b>{round ? counted(ticks, "tick") : "–"}</b>
      <span>
        <b>A plan</b> really lasts
      </span>
      <div class="track">
        <i data-tone="plan" style={{ width: width(lasts) }} />
        {plan_ticks !== null && ticks - lasts > scale / 3 && (
          <em style={{ width: width(ticks - lasts) }}>left to habit</em>
        )}
      </div>
      <b>{plan_ticks === null ? "–" : counted(lasts, "tick")}</b>
      <span>
        <b>Horizon</b> at the longest
      </span>
      <div class="track">
        <i data-tone="habit" style={{ width: width(horizon) }} />
      </div>
      <b>{counted(horizon, "tick")}</b>
      {round_span && (
        <small>
          Measured over {describeSpan(round_span)}
          {round_span.run === now.run &&
            pace_seen &&
            `, at ${pace_seen} ${pace_seen === 1 ? "tick" : "ticks"} a second`}
          .
        </small>
      )}
    </div>
  );
}
