import { namesakesIn } from "../game/names.js";
import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import { type Refusal, refuse } from "./verdict.js";

/** The most characters in a spoken line or a statement. */
const LONGEST_LINE = 160;

const BREAKS_A_LINE = /[\p{Cc}\p{Zl}\p{Zp}\p{Cs}]/u;
/**
 * A letter that continues a word. Scripts with no spaces are left out, so that a name is found in the middle of their
 * text.
 */
const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;

const INSIDE_A_SENTENCE = /[\p{L}\p{M}\p{N},;]\s*$/u;
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** Why this text is not a single short line. Undefined if it is one. */
export function notOneLine(text: string): string | undefined {
  if (text.trim() === "") return "no words";
  if (text.length > LONGEST_LINE) return `${text.length} characters, and the cap is ${LONGEST_LINE}`;
  return BREAKS_A_LINE.test(text) ? "a line break or a control character" : undefined;
}

/** A name that stands by itself in some words. */
interface Mention extends Character {
  at: number;
}

/** Longer names go first, so that "Ann Marie" does not also name Ann. */
function mentionsIn(words: string, cast: readonly Character[]): Mention[] {
  let rest = words;
  const names = new Set(cast.map(({ name }) => name).filter((name) => words.includes(name)));
  const mentions: Mention[] = [];
  for (const name of [...names].sort((a, b) => b.length - a.length)) {
    rest = rest.replaceAll(name, (found: string, at: number, before: string) => {
      if (WORD_LETTER.test(before.charAt(at - 1) + before.charAt(at + name.length))) return found;
      mentions.push(...cast.filter((character) => character.name === name).map((character) => ({ ...character, at })));
      return "_".repeat(name.length);
    });
  }
  return mentions;
}

/** The bodies that these words may name. */
export function bodiesNamed(words: string, cast: readonly Character[]): BodyId[] {
  return [...new Set(mentionsIn(words.normalize(), cast).map(({ id }) => id))];
}

/** Whom these words are about. A name that several share is left out, since it does not say which of them is meant. */
export function subjectsOf(words: string, cast: readonly Character[]): BodyId[] {
  const mentions = mentionsIn(words.normalize(), cast);
  const namesakes = namesakesIn(cast.filter(({ name }) => mentions.some((mention) => mention.name === name)));
  return [...new Set(mentions.map(({ id }) => id))].filter((id) => !namesakes.has(id));
}

/** Puts a label in the place of a name, if the text holds that name just once before any quotation. */
export function relabelled(text: string, name: string, label: string, cast: readonly Character[]): string {
  const mentions = mentionsIn(text.split('"', 1)[0] ?? "", cast).filter((mention) => mention.name === name);
  const [at, ...others] = new Set(mentions.map((mention) => mention.at));
  return at === undefined || others.length > 0 ? text : text.slice(0, at) + label + text.slice(at + name.length);
}

/** Refuses words that surely name somebody whom the speaker does not know of. */
export function ungrounded(
  words: string,
  cast: readonly Character[],
  grounding: readonly BodyId[],
): Refusal | undefined {
  const text = words.normalize();
  const known = cast.filter(({ id }) => grounding.includes(id)).map(({ name }) => name);
  const stranger = mentionsIn(text, cast).find((one) => !known.includes(one.name) && isSurelyName(one, text));
  return refuse("grounding", stranger && `it names ${stranger.name}, who is not in the grounding set`);
}

/**
 * Many names are words too, as in "Will you help me?" A capital tells them apart only where no sentence begins. A script with
 * no capitals has only the bounds of its words to go by, and there a single letter is as likely to be any word.
 */
function isSurelyName({ name, at }: Mention, text: string): boolean {
  if (/^\p{Lu}/u.test(name)) return /\s\p{Lu}/u.test(name) || INSIDE_A_SENTENCE.test(text.slice(0, at));
  if (/^\p{Ll}/u.test(name) || [...name].length < 2) return false;
  const bounds = [...[...WORDS.segment(text)].map(({ index }) => index), text.length];
  return bounds.includes(at) && bounds.includes(at + name.length);
}

/**
 * Quotes a model's or a player's words for a later prompt. It replaces `"` and `<`, which could close the quotation or open a chat
 * template's tag.
 */
export function quoted(words: string): string {
  return `"${words.replaceAll('"', "'").replaceAll("<", "‹")}"`;
}
