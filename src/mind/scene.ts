// A character's situation as plain prose. The shipped adapter was trained on exactly this order, so a change here needs it
// trained again: see training/README.md.
import { type PhraseName, type Phrases, phrase } from "../game/phrases.js";
import type { NewMemory } from "../game/world.js";
import type { Kind } from "../law/request.js";

/** All that a character has in mind at one moment, with names in place of ids. */
export interface Scene {
  name: string;
  persona: string;
  goal?: string;
  /** Oldest first. */
  memories: readonly Pick<NewMemory, "kind" | "text">[];
  facts: Readonly<Record<string, string>>;
  sights: readonly { name: string; note?: string }[];
  /** What has just been said to the character. It goes last, so that the reply follows it. */
  addressed?: string;
}

/** Whose turn it is, and towards whom. */
export interface Turn {
  kind: Kind;
  name: string;
  other?: string;
}

/** What changes least comes first, so that a back end can keep more of the text read from one call to the next. */
export function sceneText(
  { name, persona, goal, memories, facts, sights, addressed }: Scene,
  phrases?: Phrases,
): string {
  const say = (key: PhraseName, fields?: Record<string, string>): string => phrase(phrases, key, fields);
  const sentences = [
    ...memories.map((memory) => (lacksSubject(memory, name) ? `${name} ${memory.text}` : memory.text)),
    ...(goal ? [say("goal", { goal })] : []),
    ...Object.entries(facts).map(([key, value]) => `${key.replace(/^./u, (first) => first.toUpperCase())}: ${value}`),
    ...sights.map(({ name, note = "" }) => say(note ? "hereLooking" : "here", { name, note })),
    ...(addressed ? [addressed] : []),
  ];
  const ended = (sentence: string): string => (ENDED.test(sentence) ? sentence : sentence + say("stop"));
  const introduction = `${say("introduction", { name })} ${persona.replace(/\s+/g, " ")}`.trim();
  return `${introduction}\n${sentences.map((sentence) => `${ended(sentence)} `).join("")}`;
}

const ENDED = /[\p{Sentence_Terminal}"]$/u;

/** A character's memory of its own act usually has no subject, as in "mended the net". */
function lacksSubject({ kind, text }: Scene["memories"][number], name: string): boolean {
  return (kind === "did" || kind === "thought") && /^[\p{Ll}\p{Lo}]/u.test(text) && !text.startsWith(name);
}

/** The words after a scene from which a model with an adapter goes on. Talk is inside quotation marks. */
export function cueFor({ kind, name, other = "" }: Turn, phrases?: Phrases): string {
  return phrase(phrases, kind, { name, other }) + (kind === "plan" ? "" : '"');
}

/** The model goes on from an act with `fits` only if the act suits the scene. Then the plan has `more`, or is at its `end`. */
export const AFTER_ACT = { fits: ",", more: " then", end: "\n" };
