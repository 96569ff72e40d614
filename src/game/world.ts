import type { BodyId, Step } from "./verbs.js";
import type { Character, View } from "./view.js";

/**
 * All that the planner knows of a game. Every method is called at the boundary between two ticks,
 * and must answer at once.
 */
export interface World {
  /** Who is there now. Anybody may join or leave between two boundaries. */
  cast(): readonly Character[];
  /** What the character sees and can reach. It is called when the character is asked, and when its walk ends. */
  view(character: BodyId): View;
  /** Why this step cannot be done from where the character is now. Undefined if it can. */
  reach(character: BodyId, step: Step): string | undefined;
  /** Why the world has moved too far from the view that this step was planned from. Undefined if it has not. */
  freshness(character: BodyId, step: Step, asked: View): string | undefined;
  /** A word, such as "feeding", while the character is not to be asked for a plan. */
  busy?(character: BodyId): string | undefined;
  /** Who would hear this character speak. Without it, those in sight do. */
  earshot?(speaker: BodyId): readonly BodyId[];
  /** The game's own state as JSON, saved in one transaction with the planner's. */
  snapshot?(): unknown;
  /** Makes a change that the game's `replays.editFor` asked for. A replay calls it at the same boundary. */
  edit?(change: unknown): void;
}

/** A world that runs its own tick, so that Firstlight can replay it. */
export interface Ticking extends World {
  /** Carries out the orders for one tick. The same state and orders must always give the same result. */
  tick(orders: readonly Order[]): Happened;
}

/** The step that a character is on. It is handed over at every boundary of the step's span. */
export interface Order {
  character: BodyId;
  step: Step;
  /** Ticks of the span already used: 0 when the step has just passed its checks. */
  elapsed: number;
}

export interface NewMemory {
  /** Who remembers it. */
  character: BodyId;
  /** A game gives `saw`, `did` or `heard`. Only a reflection makes a `thought`. */
  kind: "saw" | "did" | "heard" | "thought";
  /** One line of at most 500 characters. */
  text: string;
  /** How much it matters: a whole number from 1 to 10. */
  weight: number;
  /** The characters that it concerns. Whoever recalls it may name them in an answer. */
  about?: readonly BodyId[];
  /** The speaker. A `heard` memory must have one, and no other kind may. */
  saidBy?: BodyId;
  /** For a `thought`: the ids of the memories that it cites. */
  drawnFrom?: readonly number[];
}

/** Words that one character says to another. */
export interface Said {
  speaker: BodyId;
  hearer: BodyId;
  words: string;
}

/** What happened in the tick before a boundary. */
export interface Happened {
  /** The tick that has been reached, if the game has skipped some. Default: one more than at the last boundary. */
  tick?: number;
  /** What players have said. Each hearer is asked for a reply at once. */
  said?: readonly Said[];
  memories?: readonly NewMemory[];
  /** Steps that are over before their span is. After `done` the next step is due; `failed` ends the plan. */
  ended?: readonly { character: BodyId; how: "done" | "failed" }[];
  /** Characters whose plans the game drops. They are asked again, first in line. */
  interrupted?: readonly BodyId[];
  /** Characters whose order made them move, speak or change something in this tick. */
  active?: readonly BodyId[];
}
