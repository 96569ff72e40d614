import type { Log } from "../base/log.js";
import type { Obstacle } from "../measure/assessment.js";
import { REFUSALS_IN_A_ROW } from "../schedule/scheduler.js";
import type { ProposalRow } from "../store/tables/proposal.js";

const FAILURES_IN_A_ROW = 2;
/** A server gives an empty answer for a model that only thought, or else leaves the thinking in the answer. */
const ONLY_THOUGHT = /^\s*($|<think)/;
const THINKING_FIX =
  "The model may be spending all its tokens on thinking. Raise the profile's thinking, or name a --model that does not think.";
const USUAL_FIX = "Read them in the ledger, then try another --model or --profile.";

/** Counts failed requests and refused plans in a row, to catch a model that can be reached but gives nothing usable. */
export interface Streaks {
  /** A `late` answer shows that the server works, and says nothing of the model's plans. */
  row(row: ProposalRow, late?: boolean): void;
  failed(message: string, timedOut: boolean): void;
  failing(): Obstacle | undefined;
  /** The cause and the fix, while a streak lasts. */
  trouble(): string | undefined;
}

/** A streak of refusals is logged as it begins. Each failure is reported already. */
export function watchStreaks(log: Pick<Log, "warn">): Streaks {
  let refused = { times: 0, why: "", fix: "" };
  let failed: { times: number; why: string; timedOut: boolean } | undefined;
  const refusals = (): string =>
    `the last ${refused.times} plans were all refused (${refused.why}), so plans are asked for less often. ${refused.fix}`;
  const failing = (): Obstacle | undefined => {
    // One request that timed out has already kept everybody waiting for a whole deadline.
    if (!failed || (failed.times < FAILURES_IN_A_ROW && !failed.timedOut)) return undefined;
    const which = failed.times === 1 ? "request" : `${failed.times} requests all`;
    return {
      kind: "failing",
      message: `the last ${which} failed (${failed.why}). Fix that, then retry from the queue.`,
    };
  };
  return {
    row: (row, late = false) => {
      if (row.kind !== "step") failed = undefined;
      if (row.kind !== "plan" || late) return;
      const fix = ONLY_THOUGHT.test(row.answer) ? THINKING_FIX : USUAL_FIX;
      refused = { times: row.failed ? refused.times + 1 : 0, why: `${row.failed}: ${row.reason}`, fix };
      if (refused.times === REFUSALS_IN_A_ROW) log.warn(refusals());
    },
    failed: (why, timedOut) => {
      failed = { times: (failed?.times ?? 0) + 1, why, timedOut };
    },
    failing,
    trouble: () => failing()?.message ?? (refused.times >= REFUSALS_IN_A_ROW ? refusals() : undefined),
  };
}
