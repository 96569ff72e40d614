import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import {
  type Happened,
  Misuse,
  type OpenPlanner,
  type Order,
  openPlanner,
  type ProposalRow,
  replay,
  type Step,
} from "../../src/index.js";
import { type Keep, keep, type Person } from "../support/keep.js";
import { emptyStoreIn, firstlight, folderWith, ROOT, start } from "../support/shell.js";
import { type Asked, type Reply, type StandIn, startStandIn } from "../support/stand-in.js";

const [ZOE, BRAM, MEI] = [1, 2, 3];
const OLGA = { id: 9, name: "Ольга", persona: "New here.", room: 0, bag: ["gold"] };
const everybody = [...keep.world(undefined, null).people, OLGA];
const config = folderWith({ "thought.json": { planning: { staleness: 100_000 }, reflection: { on: false } } });

const REST = { choose: "rest" };
const rest = { verb: "rest" };
const trade = (who: number, item: string): object => ({ verb: "trade", who, item });
/** An answer that strays from the options, which is judged as a plan that was written out. */
const written = (...steps: object[]): string => JSON.stringify({ steps });

const silent = { info: (): void => {}, warn: (): void => {} };

let standIn: StandIn;
let data: string;
let planner: OpenPlanner<Keep>;
let rows: ProposalRow[];
let said: string[];
/** Only those with an answer waiting are asked, so that each test is one story. */
let answers: Map<string, Reply | Promise<Reply>>;
let asked: Asked[];

async function open(): Promise<void> {
  const game: typeof keep = {
    ...keep,
    world: (saved) => {
      const world = keep.world(saved, null);
      const busy = (id: number): string | undefined =>
        answers.has((world.people.find((one) => one.id === id) as Person).name) ? undefined : "resting";
      return { ...world, busy };
    },
  };
  planner = await openPlanner(game, { data, config, log: silent, env: { OLLAMA_HOST: standIn.url } });
  planner.events.on("row", (row, words) => {
    rows.push(row);
    said.push(words);
  });
}

const tick = (more: Happened = {}): unknown => planner.boundary({ ...planner.world.tick(planner.orders), ...more });
const person = (id: number): Person | undefined => planner.world.people.find((one) => one.id === id);
const leave = (id: number): Person[] =>
  planner.world.people.splice(planner.world.people.indexOf(person(id) as Person), 1);

async function until(done: () => unknown): Promise<void> {
  while (!done()) {
    tick();
    await sleep(10);
  }
}

async function plan(name: string, reply: Reply): Promise<Order> {
  answers.set(name, reply);
  await until(() => planner.orders.length > 0);
  return planner.orders[0] as Order;
}

/** Leaves a request open at the model, and gives the way to answer it. */
async function held(name: string): Promise<(answer: Reply) => void> {
  let release: (answer: Reply) => void = () => {};
  answers.set(name, new Promise((resolve) => (release = resolve)));
  await until(() => !answers.has(name));
  return release;
}

beforeAll(async () => {
  standIn = await startStandIn({
    answer: (request) => {
      asked.push(request);
      const name = everybody.find(({ persona }) => request.prompt.includes(persona))?.name ?? "";
      const answer = answers.get(name) ?? { odds: { "picks up some wood": 1, rest: 1e-9 } };
      answers.delete(name);
      return answer;
    },
  });
});
afterAll(() => standIn.close());

beforeEach(async () => {
  [data, rows, said, answers, asked] = [emptyStoreIn(), [], [], new Map(), []];
  await open();
});
afterEach(() => planner.close());

describe("a game with its own verbs", () => {
  it("is offered what is in reach or has a route, and refused what is in none of its sets", async () => {
    answers.set("Zoë", written(trade(BRAM, "gold ring")));
    await until(() => rows.length > 0);
    expect(rows[0]).toMatchObject({ failed: "grounding", reason: 'step 1: "gold ring" is not among the bag' });

    const [{ prompt, choices }] = asked as [Asked];
    expect(prompt).toContain("Room: the yard. Oak door: leads to the forge. Carrying: wooden key. Old Bram is here.");
    expect(choices).toEqual([
      "Zoë sits down to rest.",
      "Zoë picks up some wood.",
      "Zoë picks up some iron.",
      "Zoë goes through the oak door.",
      "Zoë gives Old Bram the wooden key.",
      "Zoë gives Mei the wooden key.",
      "Zoë talks to Old Bram.",
      "Zoë talks to Mei.",
    ]);
  });

  it("goes to somebody two rooms away and gives them a thing, as one option", async () => {
    Object.assign(person(ZOE) as Person, { room: 2, bag: ["wooden key", "iron key", "gold"] });
    await plan("Zoë", { choose: "gives Old Bram the gold" });
    const begun: Step[] = [];
    await until(() => {
      begun.push(...planner.orders.filter(({ elapsed }) => elapsed === 0).map(({ step }) => step));
      return planner.orders.length === 0;
    });
    expect(begun).toEqual([
      { verb: "open", args: { door: "iron gate" } },
      { verb: "open", args: { door: "oak door" } },
      { verb: "trade", args: { who: BRAM, item: "gold" } },
    ]);
    expect(person(BRAM)?.bag).toEqual(["wood", "gold"]);

    await plan("Old Bram", REST);
    expect(asked.at(-1)?.prompt).toContain("Zoë gave Old Bram the gold.");
  });

  it("is not offered a verb that is withdrawn, or anybody behind a locked door", async () => {
    Object.assign(person(MEI) as Person, { bag: Array(4).fill("iron") });
    await plan("Mei", REST);
    expect(asked[0]?.choices).toEqual(["Mei sits down to rest.", "Mei makes the iron key."]);
  });

  it("moves on when a step is done, and ends a plan when one fails or is out of reach", async () => {
    const steps = [
      { verb: "craft", item: "wooden key" },
      { verb: "open", door: "oak door" },
    ];
    const first = await plan("Old Bram", written(...steps, trade(ZOE, "wood"), rest));
    expect(first).toEqual({ character: BRAM, step: { verb: "craft", args: { item: "wooden key" } }, elapsed: 0 });
    const from = planner.tick;
    await until(() => planner.orders.length === 0);
    expect(planner.tick - from).toBe(20);
    expect(person(BRAM)).toMatchObject({ room: 1, bag: ["wooden key"] });

    await plan("Zoë", written(rest, rest));
    tick({ ended: [{ character: ZOE, how: "failed" }] });
    expect(planner.orders).toEqual([]);

    const report = await planner.report();
    expect(report).toMatchObject({ accepted: 2, refused: 0, villagers: 2 });
    expect(rows.find(({ kind }) => kind === "step")?.reason).toBe("step 3: Zoë is in another room");
  });

  it("drops an interrupted plan, and puts its character first in line", async () => {
    await plan("Old Bram", written(rest, rest));
    answers.set("Zoë", "").set("Old Bram", "");
    tick({ interrupted: [BRAM] });
    expect(planner.orders).toEqual([]);
    await until(() => asked.length > 1);
    expect(asked[1]?.prompt).toContain(person(BRAM)?.persona);
  });

  it("plans for somebody who joins, and resumes with them in mid-step", async () => {
    planner.world.people.push(structuredClone(OLGA));
    await plan("Ольга", { choose: "makes the gold ring" });
    tick();
    const before = { tick: planner.tick, orders: planner.orders, people: planner.world.people };
    await planner.close();
    await open();
    expect({ tick: planner.tick, orders: planner.orders, people: planner.world.people }).toEqual(before);
    await until(() => person(9)?.bag.includes("gold ring"));
  });

  it("keeps the row of somebody who left while being asked, and gives them no order", async () => {
    const release = await held("Zoë");
    const gone = leave(ZOE);
    tick();
    release(REST);
    await until(() => rows.length > 0);
    expect(rows[0]).toMatchObject({ villager: "Zoë", verdict: "accepted" });
    expect(planner.orders).toEqual([]);
    expect(planner.status().standings.map(({ name }) => name)).toEqual(["Old Bram", "Mei"]);

    planner.world.people.push(...gone);
    expect(await plan("Zoë", REST)).toMatchObject({ character: ZOE });
  });

  it("is never handed a step that names somebody who has left", async () => {
    await plan("Zoë", { choose: "gives Old Bram the wooden key" });
    const gone = leave(BRAM);
    expect(planner.boundary()).toEqual([]);

    planner.world.people.push(...gone);
    await plan("Zoë", written(rest, trade(BRAM, "wooden key")));
    leave(BRAM);
    await until(() => planner.orders.length === 0);
    await planner.save();
    await until(() => rows.length === 4);
    const reasons = rows.flatMap(({ reason }) => reason ?? []);
    expect(reasons).toEqual(["step 1: body 2 has left", "step 2: body 2 has left"]);
  });

  it("refuses by reach a step whose person leaves while it is in flight, and logs what the ledger holds", async () => {
    const release = await held("Zoë");
    leave(BRAM);
    tick();
    release({ choose: "gives Old Bram the wooden key" });
    await until(() => rows.length === 2);
    expect(said).toEqual([
      "plans trade Old Bram wooden key (gives Old Bram the wooden key)",
      "step refused by reach: step 1: body 2 has left",
    ]);
    expect(await planner.internals.store.sql("SELECT kind, failed FROM proposal ORDER BY id")).toEqual([
      { kind: "plan", failed: null },
      { kind: "step", failed: "reach" },
    ]);
  });

  it("is told of characters, and not of villagers", async () => {
    await plan("Zoë", REST);
    expect([planner.status().meaning, (await planner.report()).meaning]).toEqual(
      Array(2).fill(expect.stringContaining("1 character")),
    );
  });

  it("replays from its store and from a file, with somebody joining and somebody leaving", async () => {
    await planner.close();
    const eventful: typeof keep = {
      ...keep,
      world: (saved) => {
        const world = keep.world(saved, null);
        let ticks = 0;
        const tick: Keep["tick"] = (orders) => {
          const happened = world.tick(orders);
          if (++ticks === 5) world.people.push(structuredClone(OLGA));
          if (world.people[0]?.id === ZOE && world.people[0].bag.length > 1) world.people.shift();
          return happened;
        };
        return { ...world, tick };
      },
    };
    data = emptyStoreIn();
    planner = await openPlanner(eventful, { data, config, log: silent, env: { OLLAMA_HOST: standIn.url } });
    await until(() => !person(ZOE) && person(9)?.bag.includes("wood"));
    await planner.close();

    const ended = { tick: planner.tick, world: { people: planner.world.people } };
    expect(await replay(eventful, { data, env: {} })).toMatchObject(ended);
    const file = `${folderWith()}/keep.jsonl`;
    expect(await firstlight(["export", file, "--data", data])).toMatchObject({ code: 0 });
    expect(await replay(eventful, { file })).toMatchObject(ended);
    await expect(replay(keep, { file })).rejects.toThrow("the replay differs by tick");
    await expect(replay({ ...keep, game: "inn" }, { file })).rejects.toThrow('belongs to the game "keep", not "inn"');
  });

  it("refuses a line whose hearer has left", async () => {
    await plan("Zoë", written({ verb: "say", who: BRAM }, rest, rest, rest));
    const release = await held("Zoë");
    await until(() => planner.orders.length === 0);
    leave(BRAM);
    release('{"says":"Good morning."}');
    await until(() => rows.some(({ kind }) => kind === "step"));
    expect(rows.at(-1)).toMatchObject({ failed: "reach", reason: "body 2 is out of earshot" });
  });

  it("may mend a refused boundary and cross it, with nothing lost", async () => {
    await plan("Zoë", REST);
    const { tick: before, orders } = planner;
    const memory = { character: ZOE, kind: "saw", text: "a rat", weight: 11 } as const;
    expect(() => planner.boundary({ memories: [memory] })).toThrow(Misuse);
    expect({ tick: planner.tick, orders: planner.orders }).toEqual({ tick: before, orders });

    planner.boundary({ memories: [{ ...memory, weight: 10 }] });
    await planner.save();
    expect(await planner.internals.store.sql("SELECT text FROM memory")).toEqual([{ text: "a rat" }]);
  });
});

describe("the example", () => {
  it("plays against the built package", async () => {
    const args = ["--import", "tsx", "examples/tavern/watch.ts", "1", "20", emptyStoreIn()];
    const ended = await start(process.execPath, args, { cwd: ROOT, env: { OLLAMA_HOST: standIn.url } }).ended;
    expect(ended).toMatchObject({ code: 0, out: expect.stringMatching(/Wren holds .*20 ticks/s) });
  });
});
