import type { ProposalRow } from "../store/tables/proposal.js";

const REFUSALS_IN_A_ROW = 8;
const FAILURES_IN_A_ROW = 2;

/** Counts failed requests and refused plans in a row, to catch a model that can be reached but gives nothing usable. */
export interface Streaks {
  row(row: ProposalRow): void;
  failed(request: number, message: string): void;
  /** The cause and the fix, while a streak lasts. */
  trouble(): string | undefined;
}

export function watchStreaks(): Streaks {
  let refused = { times: 0, why: "" };
  let failed = { times: 0, why: "" };
  return {
    row: (row) => {
      if (row.kind !== "step") failed = { times: 0, why: "" };
      if (row.kind === "plan")
        refused = { times: row.failed ? refused.times + 1 : 0, why: `${row.failed}: ${row.reason}` };
    },
    failed: (_request, message) => {
      failed = { times: failed.times + 1, why: message };
    },
    trouble: () => {
      if (failed.times >= FAILURES_IN_A_ROW)
        return `the last ${failed.times} requests all failed (${failed.why}). Fix that, then retry them from the queue.`;
      if (refused.times >= REFUSALS_IN_A_ROW)
        return `the last ${refused.times} plans were all refused (${refused.why}). Read them in the ledger, then try another --model or --profile.`;
      return undefined;
    },
  };
}
