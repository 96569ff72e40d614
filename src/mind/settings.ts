import type { Cues, Rewording } from "../game/game.js";
import type { Phrases } from "../game/phrases.js";
import type { Law } from "../law/rules.js";
import type { Retrieval } from "./recall.js";

/** How to ask for a plan. `configs/profiles.json` describes each key. */
export interface Profile {
  /** With `choice` the model chooses between sentences. With `object` it writes the steps out. */
  form: "choice" | "object";
  /** The templates' text. `system` goes first and is the same for everybody. With no `template`, the scene is used. */
  system: string | null;
  template: string | null;
  examples: readonly { prompt: string; answer: string }[];
  narrow: { steps: number; reason_words: number } | null;
  situation: "full" | "nearest";
  recall_lag: number;
  bodies_shown: number;
  memories_shown: number;
  limit: number;
  context: number;
  temperature: number;
  repeat_penalty: number | null;
  thinking: number;
  engine: "builtin" | "ollama" | null;
  new_engine: boolean;
}

/** How to ask for words: a spoken line or a reflection. */
export interface Voice {
  template: string | null;
  memories_shown: number;
  limit: number;
  temperature: number;
}

/** What a worker needs: how to ask a character, and how to judge its answer. Each run stores its own. */
export interface MindSettings {
  law: Law;
  retrieval: Retrieval;
  profile: Profile;
  line: Voice;
  /** Where a line that answers a player differs. */
  reply?: Pick<Voice, "memories_shown" | "temperature">;
  reflection: Voice;
  cues: Cues;
  rewordings: readonly Rewording[];
  phrases?: Phrases;
}
