import type { BodyId } from "../game/verbs.js";
import { type Character, nameOf } from "../game/view.js";
import type { Asking } from "../law/request.js";
import type { Retrieval } from "./recall.js";
import type { MindSettings } from "./settings.js";

/** The text that a character's memories are searched with, in the game's own words. */
export function situationLine({ topic, view }: Asking, cast: readonly Character[], settings: MindSettings): string {
  const { cues, profile } = settings;
  const near = (id: BodyId): string => `${nameOf(cast, id)} ${cues.near}`;
  if (topic.kind === "reflection") return cues.reflection;
  if (topic.kind === "line") return (topic.toPlayer && topic.after) || near(topic.hearer);
  const [nearest] = view.sees;
  if (!nearest) return cues.alone;
  if (profile.situation === "nearest") return near(nearest.id);
  return view.sees
    .map(({ id, distance }) => near(id) + (distance === undefined ? "" : `, ${distance.toFixed(1)} ${cues.away}`))
    .join("; ");
}

/** The situation lines that are known in advance. Embedding them early saves a plan from waiting for a model swap. */
export function foreseenLines(cast: readonly Character[], { cues }: MindSettings): string[] {
  return [cues.alone, cues.reflection, ...cast.map(({ name }) => `${name} ${cues.near}`)];
}

/** A full situation line or a player's words hardly ever repeat, so they are embedded afresh and not kept. */
export function isForeseen({ topic }: Asking, settings: MindSettings): boolean {
  if (topic.kind === "line") return !topic.toPlayer;
  return topic.kind !== "plan" || settings.profile.situation === "nearest";
}

/** What answers a player's question may be old and slight, so relevance counts this many times as much for a reply. */
const ANSWERING_RELEVANCE = 8;
/** Much that matches a question is no answer to it, so a reply picks from this many times as many memories. */
const ANSWERING_BREADTH = 4;

export function retrievalFor({ topic }: Asking, { retrieval }: MindSettings): Retrieval {
  if (topic.kind !== "line" || !topic.toPlayer) return retrieval;
  return { ...retrieval, relevance: ANSWERING_RELEVANCE * retrieval.relevance, k: ANSWERING_BREADTH * retrieval.k };
}
