const REST_MS = 10 * 60_000;

/** A slow job that failed. Probes come every few seconds, and must not set it going again each time. */
export interface Setback {
  reason: string;
  at: number;
}

export function isRecent(setback: Setback | undefined): setback is Setback {
  return setback !== undefined && Date.now() - setback.at < REST_MS;
}
