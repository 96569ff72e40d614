// The options that a model chooses between. Each is one whole intention, and the law accepts every one.
import { toldApartBy } from "../game/names.js";
import type { Argument, BodyId, Cell, Step, Verb } from "../game/verbs.js";
import { distanceBetween, isWalk } from "../game/verbs.js";
import { bodiesIn, type Route } from "../game/view.js";
import { onArrival } from "./checks.js";
import type { Named, Names } from "./menu.js";
import { inReach, offeredVerbs, offersFor, valuesFor } from "./menu.js";
import type { Law } from "./rules.js";
import { places, sentenceOf } from "./sentence.js";

/** A verb with eight arguments could have 100^8 options, so past this many the values are shortlisted. */
export const MOST_OPTIONS = 400;

export interface Option {
  verb: Verb;
  /** Such as "gives Marta the key". */
  sentence: string;
  /** The words that stand in the sentence for each argument. */
  labels: Record<string, string>;
  /** The walk there, if one is needed, and then the act. */
  steps: Step[];
}

/** Who is choosing, and from what. */
export interface Chooser extends Names {
  law: Law;
  self: BodyId;
  /** The text that the model is shown. A shortlist keeps the values that it names. */
  mentions: string;
}

/** A value on offer, with the route to it if it is not here. */
type Candidate = Named & { route?: Route };

/** What may follow the options that have been chosen so far, which may be none. */
export function optionsAfter(chosen: readonly Option[], given: Chooser): Option[] {
  const { law, self, view } = given;
  const chooser = { ...given, cast: toldApartBy(self, bodiesIn(view), given.cast) };
  const before = chosen.flatMap(({ steps }) => steps);
  const lastMove = before.findLast((step) => law.verbs.some(({ name, moves }) => moves && name === step.verb));
  const verbs = offeredVerbs(law, view);
  const walk = verbs.find(isWalk);
  const lists = verbs.map((verb) =>
    Object.entries(verb.args).map(([name, argument]) => candidatesFor(verb, name, argument, before, chooser)),
  );
  const sentences = new Set(chosen.map(({ sentence }) => sentence));

  return shortlisted(lists, chooser.mentions).flatMap((list, at) => {
    const verb = verbs[at] as Verb;
    return combinations(list).flatMap((values) => {
      const keyed = <Value>(part: (value: Candidate) => Value): Record<string, Value> =>
        Object.fromEntries(Object.keys(verb.args).map((name, index) => [name, part(values[index] as Candidate)]));
      const labels = keyed(({ label }) => label);
      const sentence = sentenceOf(verb, labels);
      const act = { verb: verb.name, args: keyed(({ value }) => value) };
      const way = wayTo(verb, values, walk, lastMove, chooser);
      if (!way || sentences.has(sentence)) return [];
      const steps = repeatedToArrive([...way, act], before, chooser);
      if (onArrival([...before, ...steps], law, { self, view })) return [];
      sentences.add(sentence);
      return [{ verb, sentence, labels, steps }];
    });
  });
}

/** Whether a plan could begin. The boundary asks this, so the options are worked out only if all depends on a walk. */
export function hasOptions(chooser: Omit<Chooser, "mentions">): boolean {
  const { law, cast, view, self } = chooser;
  const others = cast.filter(({ id }) => id !== self);
  const onTheSpot = offersFor(law, { cast: others, view }).some(({ verb }) => !verb.moves);
  return onTheSpot || optionsAfter([], { ...chooser, mentions: "" }).length > 0;
}

function candidatesFor(
  verb: Verb,
  name: string,
  argument: Argument,
  before: readonly Step[],
  { law, cast, view }: Chooser,
): Candidate[] {
  if (argument.type === "number") {
    const lawful = inReach(verb, name, law, { cast, view });
    // The world works out quantities, unless the game has put one in the sentence for the model to choose.
    return places(verb, name) ? lawful : lawful.slice(lawful.length >> 1).slice(0, 1);
  }
  // A body goes by its id, since somebody who is out of sight may have the same name as somebody here.
  const keyOf = ({ label, value }: Named): Named["value"] => (argument.type === "body" ? value : label);
  const here = new Set(inReach(verb, name, law, { cast, view }).map(keyOf));
  // What an earlier step has used may be gone, as a key is once it has been given away.
  const used = new Set(before.flatMap(({ args }) => Object.values(args)));
  return valuesFor(argument, { cast, view }).flatMap((named): Candidate[] => {
    if (argument.type === "choice" && used.has(named.value)) return [];
    if (here.has(keyOf(named))) return [named];
    const route = view.routes?.find(({ to }) => to === keyOf(named));
    return route ? [{ ...named, route }] : [];
  });
}

/** The walks that come before an act. Undefined if its people and things will not all be in one place. */
function wayTo(
  verb: Verb,
  values: readonly Candidate[],
  walk: Verb | undefined,
  lastMove: Step | undefined,
  { view }: Chooser,
): Step[] | undefined {
  const types = Object.values(verb.args).map(({ type }) => type);
  const here = types.filter((_, at) => !values[at]?.route);
  const [route, ...others] = values.flatMap((value) => value.route ?? []);
  // Only the view says who and what is here. A move leaves those behind, and nothing says what it leads to.
  if (!route) return lastMove && here.some((type) => type === "body" || type === "choice") ? undefined : [];
  if (!walk || here.includes("body") || others.some(({ via }) => !same(via, route.via))) return undefined;

  const [name, { type }] = Object.entries(walk.args)[0] as [string, Argument];
  const stops = route.via.map((stop) => ({
    verb: walk.name,
    args: { [name]: type === "cell" && typeof stop === "string" ? (view.places?.[stop] ?? stop) : stop },
  }));
  // A route begins where the view was taken, so after a move it is good only for one who is already at its end.
  if (!lastMove) return stops;
  return same(stops.at(-1), lastMove) ? [] : undefined;
}

/** Gives each walk as many steps as its distance needs. */
function repeatedToArrive(steps: readonly Step[], before: readonly Step[], { law, view }: Chooser): Step[] {
  const verbOf = (step: Step): Verb | undefined => law.verbs.find(({ name }) => name === step.verb);
  const goalOf = (step: Step): Cell | undefined =>
    verbOf(step)?.moves ? Object.values(step.args).find((value) => typeof value === "object") : undefined;
  let from = before.map(goalOf).findLast(Boolean) ?? view.at;
  return steps.flatMap((step) => {
    const [goal, covers = Infinity] = [goalOf(step), verbOf(step)?.covers];
    const cells = goal && from ? distanceBetween(goal, from) : 0;
    from = goal ?? from;
    // One step over the cap is enough to have the option left out, however far away its goal is.
    return Array.from({ length: Math.min(law.length + 1, Math.ceil(cells / covers)) || 1 }, () => step);
  });
}

/** Cuts the longest lists until all their combinations are within `MOST_OPTIONS`. */
function shortlisted(lists: Candidate[][][], mentions: string): Candidate[][][] {
  const count = (verb: Candidate[][]): number => verb.reduce((product, { length }) => product * length, 1);
  const excess = (): boolean => lists.reduce((sum, verb) => sum + count(verb), 0) > MOST_OPTIONS;
  if (!excess()) return lists;
  const rank = ({ label }: Candidate): number => Number(!mentions.includes(label));
  for (const values of lists.flat()) values.sort((a, b) => rank(a) - rank(b));
  while (excess()) {
    const largest = lists.reduce((a, b) => (count(b) > count(a) ? b : a));
    const longest = largest.reduce((a, b) => (b.length > a.length ? b : a));
    longest.length = Math.floor(longest.length * 0.8);
  }
  return lists;
}

function combinations<Item>(lists: readonly Item[][]): Item[][] {
  if (lists.some(({ length }) => length === 0)) return [];
  return lists.reduce<Item[][]>((all, list) => all.flatMap((some) => list.map((item) => [...some, item])), [[]]);
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
