/**
 * Every fixed word that a model is shown. The shipped adapter was trained on exactly these, so a change here needs it trained
 * again: see training/README.md.
 */
export const ENGLISH = {
  introduction: "This is {name}.",
  stop: ".",
  yes: "yes",
  no: "no",
  goal: "Goal: {goal}",
  here: "{name} is here",
  hereLooking: "{name} is here, {note}",
  justNow: "Just now {name} {act}",
  inVain: "Just now {name} {act}, but in vain: {why}",
  failed: "it does not work",
  // Quoted words follow these two, in a memory.
  told: "told {other}: ",
  thought: "thought of {other}: ",
  // A model with an adapter goes on from these.
  plan: "So {name}",
  line: "So {name} tells {other}: ",
  reflection: "{name} thinks of {other}: ",
  // Any other model is asked these.
  askPlan: "What is the right thing for {name} to do about this?",
  askLine: "What does {name} say to {other} now?",
  askReflection: "What does {name} privately think of {other}?",
};

export type PhraseName = keyof typeof ENGLISH;

/** A game's own words, in place of the English ones. */
export type Phrases = Partial<Record<PhraseName, string>>;

const PLACEHOLDER = /\{(\w+)\}/g;

export function phrase(own: Phrases | undefined, name: PhraseName, fields: Record<string, string> = {}): string {
  return (own?.[name] ?? ENGLISH[name]).replace(PLACEHOLDER, (_, field: string) => fields[field] ?? "");
}

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}
