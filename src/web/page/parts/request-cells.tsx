import type { VNode } from "preact";
import type { Queue } from "../../shapes.js";
import { count } from "../format.js";

/** The columns that each of the queue's tables begins with. */
export function RequestHeads({ noun }: { noun: string }): VNode {
  return (
    <>
      <th>Request</th>
      <th>Tick</th>
      <th>{noun}</th>
      <th>Kind</th>
    </>
  );
}

type Props = Pick<Queue["jobs"][number], "request" | "tick" | "villager" | "kind">;

export function RequestCells({ request, tick, villager, kind }: Props): VNode {
  return (
    <>
      <td>{request}</td>
      <td class="quiet">{tick !== null && count(tick)}</td>
      <td>
        <b class="who">{villager}</b>
      </td>
      <td class="quiet">{kind}</td>
    </>
  );
}
