/** A character that gives the same plan, or says the same line, again and again. */
export interface Loop {
  villager: string;
  kind: "plan" | "line";
  /** The plan's steps, or the line. */
  words: string;
  /** How many times in a row. */
  times: number;
}

/** A plan or a line, with the id of the character that gave it. */
type Answer = Pick<Loop, "kind" | "words"> & { id: number };

/** Each character's latest plan and latest line, with the tick at which it was last given. */
export type Repeats = Map<string, Answer & { times: number; tick: number }>;

/** A character has few plans to choose from, and may well repeat one. It could say anything. */
const TIMES_FOR_A_LOOP = { plan: 5, line: 3 };
/** A character that has fallen silent for this long is no longer repeating itself. */
const LINE_FORGOTTEN_TICKS = 1000;

export const LOOP_ADVICE =
  "A character repeats itself when nothing in its prompt changes. Give it a memory of what came of its act, or raise the temperature.";

export function noteAnswer(repeats: Repeats, answer: Answer, tick: number): void {
  const key = `${answer.kind} ${answer.id}`;
  const last = repeats.get(key);
  const times = last && plain(last.words) === plain(answer.words) ? last.times + 1 : 1;
  repeats.set(key, { ...answer, times, tick });
}

/** The loops that these characters are in, longest first. */
export function loopsIn(repeats: Repeats, names: ReadonlyMap<number, string>, now: number): Loop[] {
  return [...repeats.values()]
    .filter(({ id, kind, times }) => times >= TIMES_FOR_A_LOOP[kind] && names.has(id))
    .filter(({ kind, tick }) => kind === "plan" || now - tick <= LINE_FORGOTTEN_TICKS)
    .map(({ id, kind, words, times }) => ({ villager: names.get(id) as string, kind, words, times }))
    .sort((a, b) => b.times - a.times);
}

/** Such as `Ada has planned "go pond" 7 times in a row`. */
export function describeLoop({ villager, kind, words, times }: Loop): string {
  return `${villager} has ${kind === "plan" ? "planned" : "said"} "${words}" ${times} times in a row`;
}

function plain(words: string): string {
  return words.toLowerCase().replace(/[\s.!?…]+$/, "");
}
