import type { VNode } from "preact";
import type { Row } from "../../shapes.js";

export function Verdict({ failed }: Pick<Row, "failed">): VNode {
  return (
    <span class="badge" data-tone={failed ? "refused" : "busy"}>
      {failed ? `refused: ${failed}` : "accepted"}
    </span>
  );
}
