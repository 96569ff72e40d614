import type { ComponentChildren, VNode } from "preact";
import type { Timeline } from "../../shapes.js";
import { link } from "../data/route.js";
import { count, duration, STATES } from "../format.js";
import { Legend } from "./badges.js";

const WORK = [
  { label: "load", tone: "load" },
  { label: "embed", tone: "embed" },
  { label: "generate", tone: "generate" },
  { label: "talk", tone: "talk" },
  { label: "failed", tone: "refused" },
];
const MOST_LANES = 60;

interface Props {
  timeline: Timeline;
  /** How many ticks the whole width stands for. */
  ticks: number;
  chosen: number | undefined;
}

/** A lane for each worker and each villager. A round shows as a diagonal from the top lane to the bottom. */
export function Lanes({ timeline: { from, to, workers, villagers }, ticks, chosen }: Props): VNode {
  const place = (span: { from: number; to: number }): { left: string; width: string } => {
    const [start, end] = [Math.max(from, span.from), Math.min(to, span.to)];
    return { left: `${(100 * (start - from)) / ticks}%`, width: `${(100 * (end - start)) / ticks}%` };
  };
  const step = ticks / 6;
  // A label stands to the right of its mark, so a sixth would have no room.
  const marks = Array.from({ length: 5 }, (_, index) => (Math.ceil(from / step) + index) * step);
  const shown = villagers.filter(({ id }, index) => index < MOST_LANES || id === chosen);
  return (
    <div class="lanes">
      <Legend keys={WORK} />
      {workers.length === 0 && <Lane name="No call yet" class="worker" />}
      {workers.map(({ name, spans }) => (
        <Lane key={name} name={`Worker ${name}`} class="worker">
          {spans.map((span) => (
            <i
              key={`${span.part} ${span.from}`}
              data-tone={span.part === "failed" ? "refused" : span.part}
              style={place(span)}
              title={`${span.what}: ${span.part}, ${duration(span.ms)}`}
            />
          ))}
        </Lane>
      ))}
      <Legend keys={Object.values(STATES)} />
      {shown.map(({ id, name, spans }) => (
        <Lane key={id} name={name} href={link("village", id)} class={id === chosen ? "chosen" : ""}>
          {spans.map((span) => (
            <i
              key={span.from}
              data-tone={STATES[span.state].tone}
              style={place(span)}
              title={`${name}: ${STATES[span.state].label}, ticks ${count(span.from)} to ${count(span.to)}`}
            />
          ))}
        </Lane>
      ))}
      <Lane name="tick" class="axis">
        {marks.map((tick) => (
          <small key={tick} style={{ left: `${(100 * (tick - from)) / ticks}%` }}>
            {count(tick)}
          </small>
        ))}
      </Lane>
      {shown.length < villagers.length && (
        <small>Choose any of the other {count(villagers.length - shown.length)} to see its lane.</small>
      )}
    </div>
  );
}

function Lane(props: { name: string; class: string; href?: string; children?: ComponentChildren }): VNode {
  // The roster already gives each villager a tab stop.
  return (
    <a class={`lane ${props.class}`} href={props.href} tabIndex={-1}>
      <span>{props.name}</span>
      <div>{props.children}</div>
    </a>
  );
}
