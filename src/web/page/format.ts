import type { Standing } from "../shapes.js";

export type State = Standing["state"];

/** Each state's name in a legend, and its tone: the colour that it has everywhere. */
export const STATES: Record<State, { label: string; tone: string }> = {
  "on plan": { label: "on plan", tone: "plan" },
  "being asked": { label: "being asked", tone: "generate" },
  waiting: { label: "waiting, on habit", tone: "habit" },
  refused: { label: "refused, on habit", tone: "refused" },
  busy: { label: "busy, on habit", tone: "busy" },
  unreachable: { label: "no answer, on habit", tone: "unreachable" },
};

export function count(number: number): string {
  return Math.round(number).toLocaleString("en");
}

export function counted(number: number, one: string, many = `${one}s`): string {
  return `${count(number)} ${Math.round(number) === 1 ? one : many}`;
}

export function percent(share: number): string {
  return Number.isFinite(share) ? `${Math.round(100 * share)}%` : "–";
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** The server's messages begin in lower case, as they follow "error:" in a terminal. */
export function sentence(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1);
}
