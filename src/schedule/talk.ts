import type { BodyId } from "../game/verbs.js";
import { nameOf } from "../game/view.js";
import type { NewMemory, World } from "../game/world.js";
import { whenSpoken } from "../law/kinds/line.js";
import type { Statement } from "../law/kinds/reflection.js";
import type { Asking } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { Judged } from "../law/verdict.js";
import { bodiesNamed, quoted } from "../law/words.js";

/** The weights of the memories that words leave. */
export interface WordWeights {
  said: number;
  heard: number;
  overheard: number;
  thought: number;
}

export interface Spoken {
  speaker: BodyId;
  hearer: BodyId;
  turn: number;
  words: string;
  memories: NewMemory[];
}

/** Speaks an accepted line, if its hearer is still there to hear it. Words only ever become memories. */
export function speak(
  { topic, self: speaker, tick: askedAt }: Asking,
  words: string,
  tick: number,
  world: World,
  { law, weights }: { law: Law; weights: WordWeights },
): Judged<Spoken> {
  if (topic.kind !== "line") throw new Error(`a ${topic.kind} cannot be spoken`);
  const { hearer, turn } = topic;
  const earshot = world.earshot?.(speaker) ?? world.view(speaker).sees.map(({ id }) => id);
  const cast = world.cast();
  const name = nameOf(cast, hearer);
  const refusal = whenSpoken({ id: hearer, name }, earshot, tick - askedAt, law);
  if (refusal) return refusal;

  const about = [...new Set([speaker, hearer, ...bodiesNamed(words, cast)])];
  const told = `told ${name}: ${quoted(words)}`;
  const heard = earshot.map((character): NewMemory => {
    const weight = character === hearer ? weights.heard : weights.overheard;
    return { character, kind: "heard", text: `${nameOf(cast, speaker)} ${told}`, weight, about, saidBy: speaker };
  });
  const said: NewMemory = { character: speaker, kind: "did", text: told, weight: weights.said, about };
  return { speaker, hearer, turn, words, memories: [said, ...heard] };
}

export function reflect(
  character: BodyId,
  statements: readonly Statement[],
  world: World,
  weights: WordWeights,
): NewMemory[] {
  return statements.map(({ text, from }) => ({
    character,
    kind: "thought",
    text: `thought: ${quoted(text)}`,
    weight: weights.thought,
    about: bodiesNamed(text, world.cast()),
    drawnFrom: [...new Set(from)],
  }));
}
