const SAMPLE_MS = 500;
const SAMPLES = { fewest: 3, most: 9 };
/** A pace that is this near to the declared one is taken to be it, so that a timer's jitter moves no figure. */
const TOLERANCE = 0.1;

/** Measures the pace that a game really keeps. It is the median of the last few samples, so a pause does not move it. */
export interface PaceMeter {
  tick(atMs: number, declared: number | null, ticks?: number): void;
  /** The world is being held, so the time until its next tick says nothing of its pace. */
  hold(): void;
  /** Ticks a second: the declared pace until another is seen, and null at full pace. */
  seen(declared: number | null): number | null;
}

export function createPaceMeter(): PaceMeter {
  let samples: number[] = [];
  let open: { since: number; ticks: number } | undefined;
  let measured: { declared: number | null; pace?: number } = { declared: null };
  return {
    tick: (atMs, declared, ticks = 1) => {
      if (declared !== measured.declared) {
        measured = { declared };
        samples = [];
        open = undefined;
      }
      if (open) {
        open.ticks += ticks;
        if (atMs - open.since < SAMPLE_MS) return;
        samples = [...samples, (1000 * open.ticks) / (atMs - open.since)].slice(-SAMPLES.most);
        if (samples.length >= SAMPLES.fewest) measured.pace = samples.toSorted((a, b) => a - b)[samples.length >> 1];
      }
      open = { since: atMs, ticks: 0 };
    },
    hold: () => {
      open = undefined;
    },
    seen: (declared) => {
      const { pace } = measured;
      if (declared === null || declared !== measured.declared || pace === undefined) return declared;
      return Math.abs(pace / declared - 1) <= TOLERANCE ? declared : Number(pace.toPrecision(3));
    },
  };
}
