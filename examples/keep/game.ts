// The keep: three rooms in a row, two locked doors, and people who gather, craft and trade their way through.
import type { BodyId, Character, Game, Happened, NewMemory, Order, Step, View, World } from "firstlight";

const ROOMS = ["yard", "forge", "vault"] as const;
const GATHERED = { yard: "wood", forge: "iron", vault: "gold" };
const RECIPES = { "wooden key": "wood", "iron key": "iron", ring: "gold" };
/** Door n joins room n to the next. */
const DOORS = ["oak door", "iron gate"];
const KEYS = ["wooden key", "iron key"];

export interface Person extends Character {
  room: number;
  bag: string[];
}

export interface Keep extends World {
  people: Person[];
  tick(orders: readonly Order[]): Happened;
}

const FOUNDERS: Person[] = [
  { id: 1, name: "Zoë", persona: "Wants to reach the vault.", room: 0, bag: ["wooden key"] },
  { id: 2, name: "Old Bram", persona: "Loves to make things.", room: 0, bag: ["wood"] },
  { id: 3, name: "Mei", persona: "Gives everything away.", room: 1, bag: ["iron"] },
];

export const keep: Game<Keep> = {
  game: "keep",
  verbs: [
    { name: "gather", args: {}, span: 30, does: "picks up what this room has" },
    { name: "craft", args: { item: { type: "choice", of: "recipes" } }, span: 40, does: "makes an item" },
    { name: "open", args: { door: { type: "choice", of: "doors" } }, span: 20, does: "goes through", moves: true },
    { name: "trade", args: { who: { type: "body" }, item: { type: "choice", of: "bag" } }, span: 20, does: "gives" },
    { name: "say", args: { who: { type: "body" } }, span: 10, does: "says a line to a body", speaks: true },
  ],
  rules: [
    { name: "nobody names themselves", not_self: true },
    { name: "one craft a plan", verb: "craft", times: 1 },
  ],
  world: (saved) => openKeep((saved as Person[] | undefined) ?? structuredClone(FOUNDERS)),
};

function openKeep(people: Person[]): Keep {
  // Firstlight asks only about those who are in the cast.
  const person = (id: unknown): Person => people.find((one) => one.id === id) as Person;
  const doorsOf = ({ room }: Person): string[] => DOORS.filter((_, at) => at === room || at === room - 1);
  const hasKey = ({ bag }: Person, door: unknown): boolean => bag.some((item) => DOORS[KEYS.indexOf(item)] === door);
  const needs = (item: unknown): string => RECIPES[item as keyof typeof RECIPES];

  const view = (id: BodyId): View => {
    const me = person(id);
    const [recipes, doors] = [Object.keys(RECIPES), doorsOf(me)];
    return {
      sees: people.filter((other) => other !== me && other.room === me.room).map((other) => ({ id: other.id })),
      facts: { room: ROOMS[me.room] ?? "" },
      sets: { bag: [...new Set(me.bag)], recipes, doors },
      reach: {
        craft: { item: recipes.filter((item) => me.bag.includes(needs(item))) },
        open: { door: doors.filter((door) => hasKey(me, door)) },
      },
    };
  };

  const reach = (id: BodyId, { verb, args: { who, item, door } }: Step): string | undefined => {
    const me = person(id);
    if (who && person(who).room !== me.room) return `${person(who).name} is in another room`;
    if (verb === "trade" && !me.bag.includes(String(item))) return `there is no ${item} in the bag`;
    if (verb === "craft" && !me.bag.includes(needs(item))) return `a ${item} takes ${needs(item)}`;
    if (verb === "open" && !doorsOf(me).includes(String(door))) return `the ${door} is in another room`;
    return verb === "open" && !hasKey(me, door) ? `the ${door} is locked` : undefined;
  };

  /** Does the step, and says how it is remembered. */
  const act = (me: Person, { verb, args: { who, item, door } }: Step): string => {
    if (verb === "gather") me.bag.push(GATHERED[ROOMS[me.room] ?? "yard"]);
    if (verb === "craft") me.bag[me.bag.indexOf(needs(item))] = String(item);
    if (verb === "open") me.room += DOORS[me.room] === door ? 1 : -1;
    if (verb === "trade") person(who).bag.push(...me.bag.splice(me.bag.indexOf(String(item)), 1));
    if (who) return `${verb === "trade" ? `gave ${item} to` : "greeted"} ${person(who).name}`;
    return verb === "open" ? `went through the ${door}` : `got ${item ?? me.bag.at(-1)}`;
  };

  const tick = (orders: readonly Order[]): Happened => {
    const memories: NewMemory[] = [];
    const ended: { character: BodyId; how: "done" | "failed" }[] = [];
    // Every step takes 10 ticks here, in which a partner may have walked off.
    for (const { character, step } of orders.filter(({ elapsed }) => elapsed === 9)) {
      const failed = reach(character, step);
      const about = step.args.who ? [Number(step.args.who)] : [];
      const text = failed ? `could not ${step.verb}: ${failed}` : act(person(character), step);
      memories.push({ character, kind: "did", text, weight: 4, about });
      ended.push({ character, how: failed ? "failed" : "done" });
    }
    return { memories, ended, active: orders.map(({ character }) => character) };
  };

  const freshness = (id: BodyId, { verb }: Step, asked: View): string | undefined =>
    verb === "say" && asked.facts?.room !== ROOMS[person(id).room] ? "the speaker has changed rooms" : undefined;

  return { people, tick, cast: () => people, view, reach, freshness, snapshot: () => people };
}
