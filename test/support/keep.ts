// The keep: three rooms in a row, two locked doors, and people who gather, craft and trade their way through.
import type { BodyId, Character, Game, Happened, NewMemory, Order, Route, Step, View, World } from "../../src/index.js";

const ROOMS = ["yard", "forge", "vault"];
/** What lies about in each room. */
const MATERIALS = ["wood", "iron", "gold"];
/** What each material makes. */
const RECIPES = ["wooden key", "iron key", "gold ring"];
/** Door n joins room n to the next, and lets through whoever carries what recipe n makes. */
const DOORS = ["oak door", "iron gate"];
const FULL_BAG = 4;

export interface Person extends Character {
  room: number;
  bag: string[];
}

export interface Keep extends World {
  people: Person[];
  tick(orders: readonly Order[]): Happened;
}

const FOUNDERS: Person[] = [
  {
    id: 1,
    name: "Zoë",
    persona: "Zoë came to the keep for the gold in its vault, and no locked door is going to stop her.",
    room: 0,
    bag: ["wooden key"],
  },
  {
    id: 2,
    name: "Old Bram",
    persona: "Old Bram has been a locksmith for fifty years. His hands itch unless he is making something.",
    room: 0,
    bag: ["wood"],
  },
  {
    id: 3,
    name: "Mei",
    persona: "Mei tends the forge and is glad of any visitor. She gives her things to whoever could use them.",
    room: 1,
    bag: ["iron"],
  },
];

const who = { type: "body" } as const;

export const keep: Game<Keep> = {
  game: "keep",
  verbs: [
    { name: "rest", args: {}, span: 20, does: "sits down to rest" },
    { name: "gather", args: { item: { type: "choice", of: "materials" } }, span: 30, does: "picks up some {item}" },
    { name: "craft", args: { item: { type: "choice", of: "recipes" } }, span: 40, does: "makes the {item}" },
    {
      name: "open",
      args: { door: { type: "choice", of: "doors" } },
      span: 20,
      does: "goes through the {door}",
      moves: true,
    },
    { name: "trade", args: { who, item: { type: "choice", of: "bag" } }, span: 20, does: "gives {who} the {item}" },
    { name: "say", args: { who }, span: 10, does: "talks to {who}", speaks: true },
  ],
  rules: [
    { name: "nobody names themselves", not_self: true },
    { name: "one craft a plan", verb: "craft", times: 1 },
  ],
  world: (saved) => openKeep((saved as Person[] | undefined) ?? structuredClone(FOUNDERS)),
};

const materialOf = (item: unknown): string => MATERIALS[RECIPES.indexOf(String(item))] ?? "";
const keyOf = (door: unknown): string => RECIPES[DOORS.indexOf(String(door))] ?? "";
const doorsOf = ({ room }: Person): string[] => DOORS.filter((_, at) => at === room || at === room - 1);
const beyond = ({ room }: Person, door: unknown): number => room + (DOORS[room] === door ? 1 : -1);

/** The way to somebody or something in another room, if the bag holds a key for every door. */
function routeTo(to: Route["to"], room: number, me: Person): Route[] {
  const via = room > me.room ? DOORS.slice(me.room, room) : DOORS.slice(room, me.room).reverse();
  return via.length > 0 && via.every((door) => me.bag.includes(keyOf(door))) ? [{ to, via }] : [];
}

function viewOf(me: Person, others: readonly Person[]): View {
  const doorFact = (door: string): string =>
    `leads to the ${ROOMS[beyond(me, door)]}${me.bag.includes(keyOf(door)) ? "" : `, but needs the ${keyOf(door)}`}`;
  return {
    sees: others.filter(({ room }) => room === me.room).map(({ id }) => ({ id })),
    facts: {
      room: `the ${ROOMS[me.room]}`,
      ...Object.fromEntries(doorsOf(me).map((door) => [door, doorFact(door)])),
      carrying: me.bag.join(", ") || "nothing",
    },
    sets: { bag: [...new Set(me.bag)], materials: MATERIALS, recipes: RECIPES, doors: DOORS },
    reach: {
      gather: { item: MATERIALS.filter((_, room) => room === me.room) },
      craft: { item: RECIPES.filter((item) => me.bag.includes(materialOf(item))) },
      open: { door: doorsOf(me).filter((door) => me.bag.includes(keyOf(door))) },
    },
    // With these, "gives Mei the wood" is one option wherever Mei is, and its steps begin with the doors.
    routes: [
      ...others.flatMap(({ id, room }) => routeTo(id, room, me)),
      ...MATERIALS.flatMap((material, room) => routeTo(material, room, me)),
    ],
    withdrawn: me.bag.length >= FULL_BAG ? ["gather"] : [],
  };
}

function openKeep(people: Person[]): Keep {
  // Firstlight asks only about those who are in the cast.
  const person = (id: unknown): Person => people.find((one) => one.id === id) as Person;
  const view = (id: BodyId): View =>
    viewOf(
      person(id),
      people.filter((other) => other.id !== id),
    );

  const reach = (id: BodyId, { verb, args: { who, item, door } }: Step): string | undefined => {
    const me = person(id);
    if (who && person(who).room !== me.room) return `${person(who).name} is in another room`;
    if (verb === "gather" && item !== MATERIALS[me.room]) return `there is no ${item} in this room`;
    if (verb === "gather" && me.bag.length >= FULL_BAG) return "the bag is full";
    if (verb === "trade" && !me.bag.includes(String(item))) return `there is no ${item} in the bag`;
    if (verb === "craft" && !me.bag.includes(materialOf(item))) return `the ${item} takes ${materialOf(item)}`;
    if (verb === "open" && !doorsOf(me).includes(String(door))) return `the ${door} is in another room`;
    return verb === "open" && !me.bag.includes(keyOf(door)) ? `the ${door} is locked` : undefined;
  };

  /** Does the step, and says who remembers what of it. */
  const act = (me: Person, { verb, args: { who, item, door } }: Step): NewMemory[] => {
    const did = (text: string): NewMemory => ({ character: me.id, kind: "did", text, weight: 3 });
    switch (verb) {
      case "gather":
        me.bag.push(String(item));
        return [did(`picked up some ${item}`)];
      case "craft":
        me.bag[me.bag.indexOf(materialOf(item))] = String(item);
        return [did(`made the ${item}`)];
      case "open":
        me.room = beyond(me, door);
        return [did(`went into the ${ROOMS[me.room]}`)];
      case "trade": {
        const other = person(who);
        other.bag.push(...me.bag.splice(me.bag.indexOf(String(item)), 1));
        const gift = `gave ${other.name} the ${item}`;
        return [
          { ...did(gift), about: [other.id] },
          { character: other.id, kind: "saw", text: `${me.name} ${gift}`, weight: 7, about: [me.id] },
        ];
      }
      default:
        return [];
    }
  };

  const tick = (orders: readonly Order[]): Happened => {
    const memories: NewMemory[] = [];
    const ended: { character: BodyId; how: "done" | "failed" }[] = [];
    // Every step takes 10 ticks here, in which a partner may have walked off.
    for (const { character, step } of orders.filter(({ elapsed }) => elapsed === 9)) {
      const failed = reach(character, step);
      if (failed) memories.push({ character, kind: "did", text: `found that ${failed}`, weight: 4 });
      else memories.push(...act(person(character), step));
      ended.push({ character, how: failed ? "failed" : "done" });
    }
    return { memories, ended, active: orders.map(({ character }) => character) };
  };

  // Whatever could go stale here, reach finds out.
  return { people, tick, cast: () => people, view, reach, freshness: () => undefined, snapshot: () => people };
}
