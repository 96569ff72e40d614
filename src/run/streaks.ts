import type { Log } from "../base/log.js";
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
  row(row: ProposalRow): void;
  failed(request: number, message: string): void;
  /** The cause and the fix, while a streak lasts. */
  trouble(): string | undefined;
}

/** A streak of refusals is logged as it begins. Each failure is reported already. */
export function watchStreaks(log: Pick<Log, "warn">): Streaks {
  let refused = { times: 0, why: "", fix: "" };
  let failed = { times: 0, why: "" };
  const refusals = (): string =>
    `the last ${refused.times} plans were all refused (${refused.why}), so plans are asked for less often. ${refused.fix}`;
  return {
    row: (row) => {
      if (row.kind !== "step") failed = { times: 0, why: "" };
      if (row.kind !== "plan") return;
      const fix = ONLY_THOUGHT.test(row.answer) ? THINKING_FIX : USUAL_FIX;
      refused = { times: row.failed ? refused.times + 1 : 0, why: `${row.failed}: ${row.reason}`, fix };
      if (refused.times === REFUSALS_IN_A_ROW) log.warn(refusals());
    },
    failed: (_request, message) => {
      failed = { times: failed.times + 1, why: message };
    },
    trouble: () => {
      if (failed.times >= FAILURES_IN_A_ROW)
        return `the last ${failed.times} requests all failed (${failed.why}). Fix that, then retry them from the queue.`;
      return refused.times >= REFUSALS_IN_A_ROW ? refusals() : undefined;
    },
  };
}
