import type { VNode } from "preact";
import type { Row } from "../../shapes.js";

/** "accepted", or the check that refused the row. */
export function Verdict({ failed }: Pick<Row, "failed">): VNode {
  return (
    <span class="badge" data-tone={failed ? "refused" : "busy"}>
      {failed ? `refused: ${failed}` : "accepted"}
    </span>
  );
}

/** A key to the colours. */
export function Legend({ keys }: { keys: readonly { label: string; tone: string }[] }): VNode {
  return (
    <ul class="legend">
      {keys.map(({ label, tone }) => (
        <li key={label}>
          <i class="dot" data-tone={tone} />
          {label}
        </li>
      ))}
    </ul>
  );
}
