import type { Assessment, LatestAssessment } from "./assessment.js";
import type { History } from "./history.js";
import type { Conduct, Shares, VerbFigures } from "./tally.js";

export interface Verdicts {
  accepted: number;
  refused: number;
}

/** The ticks between one character's adopted plans within a run. */
export interface Gaps {
  gap_median: number | null;
  gap_worst: number | null;
}

/** The verdict and the round are those that the last run's page showed last. Counts and shares cover all the `runs`. */
export interface Report extends LatestAssessment, Shares, Verdicts, Gaps, Conduct {
  /** The history that all the `runs` are of. */
  history: History;
  runs: number[];
  /** The ticks at which those runs began and ended. */
  from_tick: number;
  to_tick: number;
  /** The world's tick now. */
  tick: number;
  state_sha256: string;
  /** The same as `steered`. */
  villagers: number;
  /** What the game calls a character. */
  noun: { one: string; many: string };
  profile: string;
  model: string | null;
  pace: number | null;
  horizon: number;
  round_ticks: number | null;
  /** The verdict and the round over the whole of the last run in which a plan was answered. */
  whole_run: Assessment;
  acceptance: number | null;
  /** The ticks from a plan's being asked to its adoption. */
  age_median: number | null;
  age_worst: number | null;
  /** By check: answers refused on arrival, and steps or lines refused when due. */
  refusals: { check: string; on_arrival: number; when_due: number }[];
  verbs: VerbFigures[];
  /** What speech and reflection gave, and the ticks that each adds to the round. */
  talk: ({ kind: string; round_ticks: number | null } & Verdicts)[];
  failed_calls: number;
  failures: Record<string, number>;
  periods: ({ from: number; to: number; run: number; profile: string; round_ticks: number | null } & Shares)[];
  /** `villager` is the name that the ledger has, and `name` the present one. */
  by_villager: ({ id: number; name: string; villager: string } & Shares & Verdicts & Gaps)[];
  workers: {
    name: string;
    model: string | null;
    plans_a_minute: number | null;
    alive: boolean;
    /** In ISO 8601. */
    seen_at: string;
    note: string | null;
  }[];
  /** The embedded store's folder, or the server's database, in all and by part. */
  disk_bytes: number;
  disk_parts: Record<string, number>;
  /** The growth of the tables. */
  disk_bytes_a_day: number | null;
}
