// A character's situation as plain prose. The shipped adapters were trained on exactly this wording, so a change here
// needs them trained again: see training/README.md.
import type { NewMemory } from "../game/world.js";

/** All that a character has in mind at one moment, with names in place of ids. */
export interface Scene {
  name: string;
  persona: string;
  /** Oldest first. */
  memories: readonly Pick<NewMemory, "kind" | "text">[];
  facts: Readonly<Record<string, string>>;
  sights: readonly { name: string; note?: string }[];
}

/** What changes least comes first, so that a back end can keep more of the text read from one call to the next. */
export function sceneText({ name, persona, memories, facts, sights }: Scene): string {
  const sentences = [
    // A character's memory of its own act usually has no subject, as in "mended the net".
    ...memories.map(({ kind, text }) => (OWN.includes(kind) && /^\p{Ll}/u.test(text) ? `${name} ${text}` : text)),
    ...Object.entries(facts).map(([key, value]) => `${key.replace(/^./u, (first) => first.toUpperCase())}: ${value}`),
    ...sights.map((seen) => `${seen.name} is here${seen.note ? `, ${seen.note}` : ""}`),
  ];
  const introduction = `This is ${name}. ${persona.replace(/\s+/g, " ")}`.trim();
  return `${introduction}\n${sentences.map((sentence) => `${ended(sentence)} `).join("")}`;
}

const OWN: readonly NewMemory["kind"][] = ["did", "thought"];

function ended(sentence: string): string {
  return /[\p{Sentence_Terminal}"]$/u.test(sentence) ? sentence : `${sentence}.`;
}

/** The words after a scene that lead into each kind of answer. */
export const CUES = {
  plan: (name: string): string => `So ${name}`,
  line: (name: string, hearer: string): string => `So ${name} tells ${hearer}: "`,
  reflection: (name: string, other: string): string => `${name} thinks of ${other}: "`,
};

/** The model goes on from an act with `fits` only if the act suits the scene. Then the plan has `more`, or is at its `end`. */
export const AFTER_ACT = { fits: ",", more: " then", end: "\n" };
