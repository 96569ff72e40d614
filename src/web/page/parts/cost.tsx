import type { VNode } from "preact";
import type { Noun } from "../../../game/game.js";
import { PART_LABELS, PARTS } from "../../../measure/round.js";
import type { Now } from "../../shapes.js";
import { counted, duration } from "../format.js";

type Round = NonNullable<Now["round"]>;

const TONES: Record<keyof Round["split_ms"], string> = {
  load: "load",
  embed: "embed",
  prompt: "prompt",
  output: "generate",
  talk: "talk",
  failed: "refused",
  rest: "habit",
};

/** Where a worker's time goes for each plan. */
export function Cost({ round, horizon, noun }: { round: Round; horizon: number; noun: Noun }): VNode {
  const capacity = counted(round.capacity, noun.one, noun.many);
  const all = PARTS.map((part) => ({ label: PART_LABELS[part], tone: TONES[part], ms: round.split_ms[part] }));
  const parts = all.filter(({ ms }) => ms >= 0.5);
  return (
    <div class="cost">
      <div class="stack">
        {parts.map(({ label, tone, ms }) => (
          <i key={label} data-tone={tone} style={{ flexGrow: ms }} />
        ))}
      </div>
      <ul class="legend">
        {parts.map(({ label, tone, ms }) => (
          <li key={label}>
            <i class="dot" data-tone={tone} />
            {label} <b>{duration(ms)}</b>
          </li>
        ))}
      </ul>
      <p class="quiet">
        If every plan lasted the horizon of {counted(horizon, "tick")}, this pace would leave room for {capacity}.
      </p>
    </div>
  );
}
