// The Drowned Rat: three rooms, four people with business of their own, and a traveller's purse in the locked cellar.
import { hash } from "node:crypto";
import type { BodyId, Character, Game, NewMemory, Step, Ticking, VerbTable, View } from "firstlight";
import { LOCALS, MARTA, TRAVELLER, WREN, YOU } from "./people.ts";

export const KEY = "cellar key";
const ROOMS = ["taproom", "kitchen", "yard"];
const ROOM_OF = { ale: "taproom", bread: "kitchen", fire: "taproom", stew: "kitchen", horses: "yard" };
/** What comes of each chore when it has been left for too long. */
const TROUBLES = { fire: "going out", stew: "boiling over", horses: "hungry" };
const TICKS_TO_TROUBLE = 300;
const HIDING_PLACES = ["barrels", "turnips", "coal", "cheeses", "candles"];

const who = { type: "body" } as const;
const VERBS: VerbTable = [
  { name: "go", args: { room: { type: "choice", of: "rooms" } }, span: 10, does: "walks to the {room}", moves: true },
  { name: "take", args: { item: { type: "choice", of: "things" } }, span: 30, does: "picks up the {item}" },
  { name: "give", args: { who, item: { type: "choice", of: "bag" } }, span: 30, does: "gives {who} the {item}" },
  { name: "tend", args: { chore: { type: "choice", of: "chores" } }, span: 50, does: "sees to the {chore}" },
  { name: "drink", args: {}, span: 50, does: "drinks the ale" },
  { name: "sing", args: {}, span: 50, does: "sings a song" },
  { name: "rest", args: {}, span: 50, does: "sits down to rest" },
  { name: "talk", args: { who }, span: 50, does: "talks to {who}", speaks: true },
];

export type Person = Character & { room: string; bag: string[] };

/** All that is saved. */
interface State {
  people: Person[];
  /** The room that each thing is in, unless it is being carried. */
  roomOf: Record<string, string>;
  /** The ticks until each chore needs doing. */
  dueIn: Record<string, number>;
  purseBehind: string;
  /** The memories that the next boundary will hand over. */
  news: NewMemory[];
}

export type Tavern = Ticking & { state: State; person(id: unknown): Person };

/** The seed decides where everybody and everything starts, and who saw where the purse went. */
export function tavern(seed: string, withPlayer: boolean): Game<Tavern> {
  return { game: "tavern", verbs: VERBS, world: (saved) => open((saved as State) ?? newEvening(seed, withPlayer)) };
}

function newEvening(seed: string, withPlayer: boolean): State {
  const pick = <Item>(what: string, items: Item[]): Item =>
    items[hash("sha256", `${seed} ${what}`, "buffer").readUInt32BE() % items.length] as Item;
  const [purseBehind, knower] = [pick("purse", HIDING_PLACES), pick("witness", LOCALS)];
  const clue = ({ id }: Character): NewMemory => {
    const seen = `${knower.name} saw the cat hide Traveller's purse behind the ${purseBehind} in the cellar`;
    const text = id === knower.id ? seen : `${knower.name} knows where Traveller's purse is`;
    return { character: id, kind: "saw", text, weight: 7 };
  };
  const cast = withPlayer ? [...LOCALS, TRAVELLER] : LOCALS;
  return {
    people: cast.map((one) => ({ ...one, room: pick(one.name, ROOMS), bag: [] })),
    roomOf: { ...ROOM_OF, [KEY]: pick(KEY, ROOMS) },
    dueIn: Object.fromEntries(Object.keys(TROUBLES).map((chore) => [chore, pick(chore, [0, 100, 200])])),
    purseBehind,
    news: withPlayer ? LOCALS.map(clue) : [],
  };
}

function open(state: State): Tavern {
  const { people, roomOf, dueIn, news } = state;
  const person = (id: unknown): Person => people.find((one) => one.id === id) as Person;

  const view = (id: BodyId): View => {
    const { room, bag } = person(id);
    const others = people.filter((other) => other.id !== id);
    const troubles = Object.entries(TROUBLES).filter(([chore]) => dueIn[chore] === 0);
    const chores = troubles.map(([chore]) => chore);
    // Only Wren knows where she left the key.
    const keyIn = id === WREN ? roomOf[KEY] : undefined;
    const things = ["ale", "bread", ...(keyIn ? [KEY] : [])].filter((thing) => !bag.includes(thing));
    const here = (thing: string): boolean => roomOf[thing] === room;
    return {
      sees: others.filter((other) => other.room === room).map(({ id }) => ({ id })),
      facts: {
        ...Object.fromEntries(troubles),
        ...(keyIn && { [KEY]: `lying in the ${keyIn}` }),
        location: room,
        carrying: bag.join(", ") || "nothing",
      },
      sets: { rooms: ROOMS.filter((other) => other !== room), things, chores, bag },
      reach: { take: { item: things.filter(here) }, tend: { chore: chores.filter(here) } },
      // With these, "gives Marta the ale" is one option wherever Marta is, and its steps begin with the walk.
      routes: [
        ...others.map((other) => ({ to: other.id, via: [other.room] })),
        ...[...things, ...chores].map((to) => ({ to, via: [roomOf[to] as string] })),
      ].filter(({ via }) => !via.includes(room)),
      withdrawn: bag.includes("ale") ? [] : ["drink"],
    };
  };

  /** What may have changed since the step was chosen. */
  const reach = (id: BodyId, { verb, args: { who, item, chore } }: Step): string | undefined => {
    const { room, bag } = person(id);
    if (who && person(who).room !== room) return `${person(who).name} has gone to the ${person(who).room}`;
    if (chore && dueIn[String(chore)] !== 0) return "that has been seen to";
    if (verb === "take" && roomOf[String(item)] !== room) return `the ${item} is not here`;
    if (verb === "give" && !bag.includes(String(item))) return `the ${item} is gone`;
    return verb === "drink" && !bag.includes("ale") ? "the mug is empty" : undefined;
  };

  /** A scene has room for few memories, so the locals take no notice of the small things that others do. */
  const witness = (me: Person, deed: string, weight = 2, rooms = [me.room]): void => {
    const text = `${me.name} ${deed}`;
    for (const { id, room } of people) {
      if (rooms.includes(room) && (weight > 2 || id === me.id || id === YOU))
        news.push({ character: id, kind: id === me.id ? "did" : "saw", text, weight, about: [me.id] });
    }
  };

  const act = (me: Person, { verb, args: { who, room, chore, item = "ale" } }: Step): void => {
    if (verb === "go") {
      witness(me, `went to the ${room}`, 1, [me.room, String(room)]);
      me.room = String(room);
    } else if (verb === "take") {
      me.bag.push(String(item));
      if (item === KEY) delete roomOf[KEY];
      witness(me, `picked up the ${item}`);
    } else if (verb === "give") {
      person(who).bag.push(...me.bag.splice(me.bag.indexOf(String(item)), 1));
      if (item === KEY && who === MARTA) person(WREN).goal = "make herself useful";
      witness(me, `gave ${person(who).name} the ${item}`, 6);
    } else if (verb === "tend") {
      dueIn[String(chore)] = TICKS_TO_TROUBLE;
      witness(me, `saw to the ${chore}`, 3);
    } else if (verb === "drink") {
      me.bag.splice(me.bag.indexOf("ale"), 1);
      witness(me, "drank the ale");
    } else if (verb === "sing") witness(me, "sang a song");
  };

  return {
    state,
    person,
    view,
    reach,
    cast: () => people,
    freshness: () => undefined,
    busy: (id) => (id === YOU ? "played by a person" : undefined),
    snapshot: () => state,
    tick: (orders) => {
      for (const [chore, ticks] of Object.entries(dueIn)) dueIn[chore] = Math.max(0, ticks - 1);
      for (const { character, step, elapsed } of orders) if (elapsed === 0) act(person(character), step);
      return { memories: news.splice(0), active: orders.map(({ character }) => character) };
    },
  };
}
