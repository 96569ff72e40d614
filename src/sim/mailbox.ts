import type { BodyId } from "../game/verbs.js";

export const ACT = { rest: 0, face: 1, walk: 2, eat: 3, hand: 4, take: 5, say: 6 } as const;

export type ActName = keyof typeof ACT;
export type Act = (typeof ACT)[ActName];

export const ACT_NAMES = Object.keys(ACT) as readonly ActName[];

/** What a body means to do in one tick. It is all that a plan or the habit can ask of the world. */
export interface Intent {
  act: Act;
  /** A body, or for a walk the next spot. */
  whom: number;
  mg: number;
}

export const REST: Intent = { act: ACT.rest, whom: 0, mg: 0 };

/** One slot of four numbers for each body: the intent, and the tick that it is for. */
export interface Mailbox {
  post(body: BodyId, intent: Intent, tick: number): void;
  /** The intent that was posted for this tick, if any. Older ones are ignored, so the mailbox need not be saved. */
  collect(body: BodyId, tick: number): Intent | undefined;
}

export function openMailbox(): Mailbox {
  const slots = new Map<BodyId, Intent & { tick: number }>();
  return {
    post(body, { act, whom, mg }, tick): void {
      slots.set(body, { act, whom, mg, tick });
    },
    collect(body, tick): Intent | undefined {
      const slot = slots.get(body);
      return slot?.tick === tick ? slot : undefined;
    },
  };
}
