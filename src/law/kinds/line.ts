import type { BodyId } from "../../game/verbs.js";
import { nameOf } from "../../game/view.js";
import type { NewMemory } from "../../game/world.js";
import { lateness } from "../checks.js";
import { readSays } from "../forms/says.js";
import { type Judged, refuse } from "../verdict.js";
import { bodiesNamed, notOneLine, quoted, ungrounded } from "../words.js";
import type { Adopting, AskingFor, Effect, RequestKind } from "./kind.js";

export interface LineTopic {
  kind: "line";
  hearer: BodyId;
  /** The line's place in its conversation, counting from 1. */
  turn: number;
  /** The words that it replies to. */
  after?: string;
}

export interface Line {
  words: string;
}

/** A line: what one character says to another. It changes nothing but the memories of those who hear it. */
export const line: RequestKind<LineTopic, Line> = {
  // The hearer may walk off while the job waits.
  urgent: true,
  parse: (answer, _asking, { form }) => (form === "text" ? { words: answer } : readSays(answer)),
  check: ({ words }, _asking, { cast, grounding }) =>
    refuse("shape", notOneLine(words)) ?? ungrounded(words, cast, grounding),
  adopt: speak,
  describe: ({ words }, { topic }, _verbs, cast) => `tells ${nameOf(cast, topic.hearer)} "${words}"`,
};

function speak(
  { words }: Line,
  { topic: { hearer, turn }, self: speaker, tick: askedAt }: AskingFor<LineTopic>,
  { tick, world, law, weights }: Adopting,
): Judged<Effect> {
  const cast = world.cast();
  const earshot = world.earshot?.(speaker) ?? world.view(speaker).sees.map(({ id }) => id);
  if (!earshot.includes(hearer)) return { failed: "reach", reason: `${nameOf(cast, hearer)} is out of earshot` };
  const late = refuse("freshness", lateness(tick - askedAt, law));
  if (late) return late;

  const about = [...new Set([speaker, hearer, ...bodiesNamed(words, cast)])];
  const told = `told ${nameOf(cast, hearer)}: ${quoted(words)}`;
  const said: NewMemory = { character: speaker, kind: "did", text: told, weight: weights.said, about };
  const heard = earshot.map((character): NewMemory => {
    const weight = character === hearer ? weights.heard : weights.overheard;
    return { character, kind: "heard", text: `${nameOf(cast, speaker)} ${told}`, weight, about, saidBy: speaker };
  });
  return { spoken: { speaker, hearer, turn, words }, memories: [said, ...heard] };
}
