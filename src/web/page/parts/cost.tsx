import type { VNode } from "preact";
import type { Noun } from "../../../game/game.js";
import type { Now } from "../../shapes.js";
import { counted, duration } from "../format.js";

type Round = NonNullable<Now["round"]>;

const PARTS: Record<keyof Round["split_ms"], { label: string; tone: string }> = {
  load: { label: "loading a model", tone: "load" },
  embed: { label: "embedding", tone: "embed" },
  prompt: { label: "reading the prompt", tone: "prompt" },
  output: { label: "writing the plan", tone: "generate" },
  talk: { label: "speech and reflection", tone: "talk" },
  failed: { label: "failed calls", tone: "refused" },
  rest: { label: "the rest", tone: "habit" },
};

/** Where a worker's time goes for each plan. */
export function Cost({ round, horizon, noun }: { round: Round; horizon: number; noun: Noun }): VNode {
  const capacity = counted(round.capacity, noun.one, noun.many);
  const parts = Object.entries(PARTS)
    .map(([name, part]) => ({ ...part, ms: round.split_ms[name as keyof typeof PARTS] }))
    .filter(({ ms }) => ms >= 0.5);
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
