// Which memories go into a prompt. Recall's ranking alone would miss what is not embedded yet, and would let a run of
// small things about somebody crowd out the one thing that they did.
import type { Rewording } from "../game/game.js";
import type { BodyId } from "../game/verbs.js";
import type { Memory } from "./recall.js";

/** A memory of this weight is shown for one half-life, whatever it is about. */
export const URGENT_WEIGHT = 9;
const MOST_URGENT = 2;
/** Talk that is lighter than this is small talk, as what is only overheard is. */
const SMALL_TALK_BELOW = 5;
/** Dealings with those who are present are shown for this many half-lives, up to this many each. */
export const DEALINGS_HALF_LIVES = 4;
const MOST_DEALINGS_EACH = 2;
/** A quotation is several times as long to read as a deed. A conversation has room for more of them than a plan. */
const MOST_QUOTES = { planning: 2, conversing: 3, answering: Infinity };
/** A player's question gets this much of the conversation so far, and the rest of the room is for what may answer it. */
const LINES_SO_FAR = 2;

export interface Attention {
  now: number;
  halfLife: number;
  /** Those in sight, or the one who is spoken to or thought of. */
  company: readonly BodyId[];
  /** Talk is shown the conversation so far. When `answering` a player, recall was asked the player's own words. */
  doing: keyof typeof MOST_QUOTES;
  rewordings: readonly Rewording[];
  most: number;
}

/**
 * Oldest first, in the game's words for prompts, and each text once. `recent` is newest first, and `ranked` best first. A small
 * model repeats what it has just read, so in answering, the conversation so far goes before what may hold the answer.
 */
export function memoriesToShow(recent: readonly Memory[], ranked: readonly Memory[], attention: Attention): Memory[] {
  const { now, halfLife, company, doing, rewordings, most } = attention;
  const conversing = doing !== "planning";
  const patterns = rewordings.map(({ match, as }) => [new RegExp(match, "u"), as] as const);
  const worded = (memories: readonly Memory[]): Memory[] =>
    distinct(memories.map((memory) => ({ ...memory, text: reworded(memory, patterns) })).filter(({ text }) => text));

  const lately = worded(recent);
  const fresh = lately.filter(({ tick }) => now - tick <= halfLife);
  const about = (memories: readonly Memory[], body: BodyId): Memory[] =>
    memories.filter((memory) => memory.about.includes(body));
  const talk = conversing ? company.flatMap((body) => about(fresh, body).filter(isQuote)) : [];
  const soFar = doing === "answering" ? talk.slice(0, LINES_SO_FAR) : [];
  const urgent = heaviestFirst(fresh.filter(({ weight, kind }) => weight >= URGENT_WEIGHT && kind !== "thought"));
  const dealings = company.map((body) => heaviestFirst(about(lately, body).filter((memory) => !isQuote(memory))));
  const chosen = [
    ...(doing === "answering" ? answers(soFar, worded(ranked), company[0]) : talk),
    ...urgent.slice(0, MOST_URGENT),
    ...Array.from({ length: MOST_DEALINGS_EACH }, (_, at) => dealings.flatMap((own) => own[at] ?? [])).flat(),
    ...worded(ranked).filter((memory) => conversing || !hasFaded(memory, attention)),
    // Recall cannot rank what has no vector yet, so the newest of the weightier memories fill the places that are left.
    ...heaviestFirst(fresh.filter((memory) => !isQuote(memory))),
  ];
  const quotes = distinct(chosen.filter(isQuote)).slice(0, MOST_QUOTES[doing]);
  return distinct(chosen)
    .filter((memory) => !isQuote(memory) || quotes.includes(memory))
    .slice(0, most)
    .sort((a, b) => Number(soFar.includes(b)) - Number(soFar.includes(a)) || a.id - b.id);
}

/** An earlier question matches a question well, and answers nothing. */
const ONLY_A_QUESTION = /"[^".!。！]*[?？]"$/u;

/**
 * The best match leads, so that a tight context keeps it, and the best of the player's own words always has a place. The
 * character's own old lines have none: it would take what it once made up for a fact.
 */
function answers(soFar: readonly Memory[], ranked: readonly Memory[], player: BodyId | undefined): Memory[] {
  const tells = (memory: Memory): boolean =>
    !ONLY_A_QUESTION.test(memory.text) && !(memory.kind === "did" && isQuote(memory));
  const matches = ranked.filter((memory) => tells(memory) && !soFar.some(({ text }) => text === memory.text));
  const told = matches.filter(({ kind, about: [speaker] }) => kind === "heard" && speaker === player);
  return [...matches.slice(0, 1), ...soFar, ...told.slice(0, 1), ...matches.slice(1)];
}

/**
 * Some quotations take long to read and tell a plan little: an old thought of somebody who is not here, and small talk
 * that is old or was between others who are not here.
 */
function hasFaded(memory: Memory, { now, halfLife, company }: Attention): boolean {
  if (!isQuote(memory)) return false;
  const { kind, tick, weight, about } = memory;
  const [old, absent] = [now - tick > halfLife, !company.some((body) => about.includes(body))];
  return kind === "thought" ? old && absent : weight < SMALL_TALK_BELOW && (old || (absent && about.length > 1));
}

/** Words that a model wrote are kept as a quotation, and are never reworded. */
function isQuote({ text }: Memory): boolean {
  return text.endsWith('"');
}

function reworded(memory: Memory, patterns: readonly (readonly [RegExp, string])[]): string {
  return isQuote(memory) ? memory.text : patterns.reduce((text, [match, as]) => text.replace(match, as), memory.text);
}

function heaviestFirst(memories: readonly Memory[]): Memory[] {
  return memories.toSorted((a, b) => b.weight - a.weight);
}

function distinct(memories: readonly Memory[]): Memory[] {
  const texts = new Set<string>();
  return memories.filter(({ text }) => !texts.has(text) && texts.add(text));
}
