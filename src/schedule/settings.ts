import type { Phrases } from "../game/phrases.js";
import type { TalkWeights } from "../law/kinds/kind.js";
import type { Law } from "../law/rules.js";

export interface TalkSettings {
  /** The part of the workers' time that speech and reflection get together. */
  share: number;
  speech: boolean;
  /** The most lines in one conversation. */
  turns: number;
  reflection: boolean;
  /** The sum of new memories' weights that starts a reflection. */
  threshold: number;
}

/** What the boundary needs. Only `law` and `weights` affect the state that replays. */
export interface ScheduleSettings {
  law: Law;
  weights: TalkWeights;
  phrases?: Phrases;
  talk: TalkSettings;
  /** The ticks between two requests to embed. */
  waveTicks: number;
}
