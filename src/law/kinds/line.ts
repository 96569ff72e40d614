import { type Phrases, phrase } from "../../game/phrases.js";
import type { BodyId } from "../../game/verbs.js";
import { nameOf, VISITOR } from "../../game/view.js";
import type { NewMemory, Said, World } from "../../game/world.js";
import { lateness } from "../checks.js";
import { readSays } from "../forms/says.js";
import { type Judged, refuse } from "../verdict.js";
import { notOneLine, quoted, subjectsOf, ungrounded } from "../words.js";
import type { Adopting, AskingFor, Effect, RequestKind } from "./kind.js";

export interface LineTopic {
  kind: "line";
  hearer: BodyId;
  /** The line's place in its conversation, counting from 1. */
  turn: number;
  /** The words that it replies to. */
  after?: string;
  /** A player said those words, and is waiting. */
  toPlayer?: boolean;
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
  { topic: { hearer, turn, toPlayer, after }, self: speaker, tick: askedAt }: AskingFor<LineTopic>,
  at: Adopting,
): Judged<Effect> {
  const { tick, world, law } = at;
  const earshot = earshotOf(world, speaker);
  if (hearer !== VISITOR && !earshot.includes(hearer))
    return { failed: "reach", reason: `${nameOf(world.cast(), hearer)} is out of earshot` };
  const late = refuse("freshness", lateness(tick - askedAt, law));
  if (late) return late;
  const said = { speaker, hearer, words };
  const spoken = { ...said, turn, ...(toPlayer && { toPlayer }), ...(hearer === VISITOR && { after }) };
  return { spoken, memories: memoriesOf(said, earshot, at) };
}

export function earshotOf(world: World, speaker: BodyId): readonly BodyId[] {
  return world.earshot?.(speaker) ?? world.view(speaker).sees.map(({ id }) => id);
}

/** What the speaker and those in earshot remember of some words, whether a model's or a player's. */
export function memoriesOf(
  { speaker, hearer, words }: Said,
  earshot: readonly BodyId[],
  { world, weights, phrases }: Adopting,
): NewMemory[] {
  const cast = world.cast();
  const about = [...new Set([speaker, hearer, ...subjectsOf(words, cast)])];
  const told = toldText(nameOf(cast, hearer), words, phrases);
  const heard = earshot.map((character): NewMemory => {
    const weight = character === hearer ? weights.heard : weights.overheard;
    return { character, kind: "heard", text: `${nameOf(cast, speaker)} ${told}`, weight, about, saidBy: speaker };
  });
  if (speaker === VISITOR) return heard;
  return [{ character: speaker, kind: "did", text: told, weight: weights.said, about }, ...heard];
}

/** Such as `told Ada: "Good morning."` */
export function toldText(hearer: string, words: string, phrases: Phrases | undefined): string {
  return phrase(phrases, "told", { other: hearer }) + quoted(words);
}
