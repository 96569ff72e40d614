import { hash } from "node:crypto";

/** A state of up to this many characters is stored whole. */
export const SMALL_STATE = 128 * 1024;

const PART = { shortest: 2048, longest: 65_536 };
/** A cut comes where this many bits of the rolling hash are zero, which makes a part about 6 KB. */
const CUT_BITS = 12;

/** A piece of a state's text, under its hash. */
export interface StatePart {
  key: string;
  text: string;
}

/**
 * Cuts a large state into its head and the parts that follow. Where a cut falls depends only on the few characters
 * before it, so an edit changes the part that it is in, and leaves the others as they were.
 */
export function splitState(state: string): { head: string; parts: StatePart[] } {
  let end = nextCut(state, SMALL_STATE);
  const head = state.slice(0, end);
  const parts: StatePart[] = [];
  while (end < state.length) {
    const start = end;
    end = nextCut(state, start + PART.shortest);
    const text = state.slice(start, end);
    parts.push({ key: hash("sha256", text, "base64url").slice(0, 22), text });
  }
  return { head, parts };
}

/** The first cut after `from`, by a gear hash: each shift pushes out the character that came 32 places earlier. */
function nextCut(text: string, from: number): number {
  let rolling = 0;
  for (let at = from - 32; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    rolling = ((rolling << 1) + Math.imul(unit, 0x9e3779b1)) | 0;
    const wanted = at >= from && (rolling >>> (32 - CUT_BITS) === 0 || at - from >= PART.longest);
    // Postgres cannot store half of a surrogate pair.
    if (wanted && (unit & 0xfc00) !== 0xd800) return at + 1;
  }
  return text.length;
}
