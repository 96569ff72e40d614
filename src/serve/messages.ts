/** What a game and `serve` send each other. */
import { z } from "zod";
import * as shapes from "../game/schemas.js";
import type { VerbTable } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import type { Happened } from "../game/world.js";
import type { Slot } from "../index.js";

export const LARGEST_CALL = 4 * 1024 * 1024;

/** A character, with the latest of each key that the game has sent for it. */
export interface RemoteCharacter extends Character {
  view: View;
  busy?: string | null;
  stale?: string | null;
  earshot?: number[] | null;
}

/** One boundary, with only what has changed since the last. */
export interface Call extends Happened {
  tick: number;
  characters?: (Partial<Omit<RemoteCharacter, "goal">> & { id: number; goal?: string | null })[];
  left?: number[];
  state?: unknown;
}

/** Some engines cannot write null for a string, so an empty one clears it too. */
const reason = z.union([shapes.line(200), z.literal("")]);

export function callUnder(verbs: VerbTable): z.ZodType<Call> {
  const { name, persona, goal } = shapes.character.shape;
  const change = z.strictObject({
    id: shapes.id,
    name: name.optional().describe("Needed when the character joins."),
    persona: persona.optional(),
    goal: goal.nullish().describe("What it is trying to bring about, until another is sent, or null."),
    view: shapes.viewUnder(verbs).optional().describe("Replaces the last one. A step passes reach if it offers it."),
    busy: reason.nullish().describe("Why the character is not to be asked, until null is sent."),
    stale: reason.nullish().describe("Why its steps are refused by freshness, until null is sent."),
    earshot: z.array(shapes.id).max(100).nullish().describe("Who would hear it speak. Null means those in sight."),
  });
  return z.strictObject({
    characters: z.array(change).max(1000).optional().describe("Those who have joined or changed."),
    left: z.array(shapes.id).max(1000).optional().describe("Those who have left."),
    ...shapes.happened.shape,
    tick: z.int().min(1).describe("Later than in the last reply, usually by one. A repeated call gets the same reply."),
    state: z.unknown().optional().describe("The game's own state, saved with the planner's. Replaces the last one."),
  });
}

const step = z.object({ verb: z.string(), args: z.record(z.string(), z.unknown()) });
const said = z.object({ speaker: z.int(), hearer: z.int(), words: z.string() });

export const reply = z.object({
  tick: z.int(),
  orders: z.array(z.object({ character: z.int(), step, elapsed: z.int() })).readonly(),
  spoken: z.array(said),
  unanswered: z.array(said.extend({ why: z.string() })),
});

export type Reply = z.output<typeof reply>;

export const resumed = reply.extend({ characters: z.array(z.unknown()), state: z.unknown() });

export const slot = z.object({
  name: z.string(),
  tick: z.int(),
  history: z.int().describe("The history in which it was saved"),
  saved_at: z.iso.datetime(),
  bytes: z.int().describe("The size of its state as JSON"),
}) satisfies z.ZodType<Slot>;

export const trouble = z.object({ error: z.string(), tick: z.int().optional() });
