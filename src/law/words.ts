import type { BodyId } from "../game/verbs.js";
import { type Character, nameOf } from "../game/view.js";
import { type Refusal, refuse } from "./verdict.js";

/** The most characters in a spoken line or a statement. */
const LONGEST_LINE = 160;

const BREAKS_A_LINE = /[\p{Cc}\p{Zl}\p{Zp}\p{Cs}]/u;
/**
 * A letter that continues a word. Scripts with no spaces are left out, so that a name is found in the middle of their
 * text.
 */
const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;

/** Why this text is not a single short line. Undefined if it is one. */
export function notOneLine(text: string): string | undefined {
  if (text.trim() === "") return "no words";
  if (text.length > LONGEST_LINE) return `${text.length} characters, and the cap is ${LONGEST_LINE}`;
  return BREAKS_A_LINE.test(text) ? "a line break or a control character" : undefined;
}

/** The bodies that these words name. Longer names go first, so that "Ann Marie" does not also name Ann. */
export function bodiesNamed(words: string, cast: readonly Character[]): BodyId[] {
  let rest = words.normalize();
  const present = cast.filter(({ name }) => rest.includes(name)).sort((a, b) => b.name.length - a.name.length);
  return present.flatMap(({ id, name }) => {
    const before = rest;
    rest = rest.replaceAll(name, (found: string, at: number) =>
      WORD_LETTER.test(before.charAt(at - 1) + before.charAt(at + name.length)) ? found : " ",
    );
    return rest === before ? [] : [id];
  });
}

export function ungrounded(
  words: string,
  cast: readonly Character[],
  grounding: readonly BodyId[],
): Refusal | undefined {
  const stranger = bodiesNamed(words, cast).find((body) => !grounding.includes(body));
  if (stranger === undefined) return undefined;
  return refuse("grounding", `it names ${nameOf(cast, stranger)}, who is not in the grounding set`);
}

/**
 * Quotes a model's words for a later prompt. It replaces `"` and `<`, which could close the quotation or open a chat
 * template's tag.
 */
export function quoted(words: string): string {
  return `"${words.replaceAll('"', "'").replaceAll("<", "‹")}"`;
}
