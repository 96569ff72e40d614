import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Noun } from "../../../game/game.js";
import type { Now, Timeline } from "../../shapes.js";
import { useFetched, versionOf } from "../data/api.js";
import type { ViewProps } from "../data/route.js";
import { count, duration } from "../format.js";
import { VillageMap } from "../map/map.js";
import { Legend } from "../parts/badges.js";
import { Cost } from "../parts/cost.js";
import { Absent, Inspector } from "../parts/inspector.js";
import { Lanes } from "../parts/lanes.js";
import { useFocusOnClose } from "../parts/panel-head.js";
import { Roster } from "../parts/roster.js";
import { Trend } from "../parts/trend.js";
import { REFRESH_RATES } from "../refresh-rates.js";

const WINDOWS = [150, 600, 1800, 6000];
const TREND = [
  { label: "round", tone: "generate" },
  { label: "a plan", tone: "plan" },
  { label: "horizon", tone: "habit" },
];

export function VillageView({ hello, now, route }: ViewProps): VNode {
  const { terrain, game } = hello;
  useFocusOnClose(route.id);
  const chosen = now.standings.find(({ id }) => id === route.id);
  return (
    <div class={terrain ? "village" : "village mapless"}>
      {terrain && <VillageMap terrain={terrain} standings={now.standings} chosen={chosen?.id} />}
      <aside class="card side" aria-label="Inspector">
        {chosen && <Inspector key={chosen.id} standing={chosen} now={now} live={!hello.recording} />}
        {!chosen && route.id !== undefined && <Absent key={route.id} id={route.id} noun={game.noun.one} />}
        <Roster standings={now.standings} hidden={route.id !== undefined} />
      </aside>
      <TimelineAndCost now={now} noun={game.noun} chosen={chosen?.id} />
    </div>
  );
}

function TimelineAndCost({ now, noun, chosen }: { now: Now; noun: Noun; chosen: number | undefined }): VNode {
  const { round, horizon } = now;
  const [ticks, setTicks] = useState(600);
  const { data: timeline } = useFetched<Timeline>(`timeline?ticks=${ticks}`, versionOf(now), REFRESH_RATES.timelineMs);
  // The lanes hold hundreds of elements, so they are not rendered again for each new status.
  const lanes = useMemo(
    () => timeline && <Lanes timeline={timeline} ticks={ticks} chosen={chosen} />,
    [timeline, ticks, chosen],
  );
  return (
    <>
      <section class="card timeline" aria-label="Timeline">
        <header>
          <h2>Timeline</h2>
          <select
            aria-label="Ticks shown"
            value={ticks}
            onChange={(event) => setTicks(Number(event.currentTarget.value))}
          >
            {WINDOWS.map((each) => (
              <option key={each} value={each}>
                last {count(each)} ticks
              </option>
            ))}
          </select>
        </header>
        {lanes}
      </section>
      <section class="card costs" aria-label="Cost of a plan">
        <header>
          <h2>Cost of a plan</h2>
          {round && <b>{duration(round.plan_ms)}</b>}
        </header>
        {round && timeline ? (
          <>
            <Cost round={round} horizon={horizon} noun={noun} />
            <header>
              <h2>Round over time</h2>
              <Legend keys={TREND} />
            </header>
            <Trend rounds={timeline.rounds} horizon={horizon} />
          </>
        ) : (
          <p class="empty">{!round && "No plan has been answered yet."}</p>
        )}
      </section>
    </>
  );
}
