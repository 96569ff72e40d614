import type { Reply, Script } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";

export const MARKUP = '=1+1 <img src="x" onerror="document.title=1"><b>bold</b>';
export const LINE = "The berries are ripe.";

/** Gives this reply to the next request for a plan, and is sociable otherwise. */
export function nextPlan(reply: Reply): Script {
  const replies = [reply];
  return (asked) => (asked.choices && replies.pop()) || sociable(asked);
}
