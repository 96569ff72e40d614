import { type Asked, type Reply, usualAnswer } from "./stand-in.js";

/** A stand-in's answer of every kind. Its plans speak to whoever is in sight, so that lines are asked for. */
export function sociable(asked: Pick<Asked, "format" | "choices">): Reply {
  const talk = asked.choices?.find((sentence) => sentence.includes(" talks to "));
  return talk ? { choose: talk } : usualAnswer(asked);
}

/** A plan in the object form, from steps such as `{ verb: "wait" }`. Sent for a choice, it is a stray answer. */
export function written(...steps: object[]): string {
  return JSON.stringify({ steps });
}
