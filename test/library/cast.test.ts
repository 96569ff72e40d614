import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { momentOf } from "../../src/cli/moment.js";
import { findVillager } from "../../src/cli/visit.js";
import { type Character, type Happened, type OpenPlanner, openPage, type View, type World } from "../../src/index.js";
import { remoteGame } from "../../src/serve/remote-world.js";
import { gameRoutes } from "../../src/serve/routes.js";
import { readCastAt } from "../../src/store/tables/cast.js";
import { INN_VERBS } from "../support/inn.js";
import { play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";
import { usualAnswer } from "../support/stand-in.js";

type Change = Partial<Omit<Character, "goal">> & { id: number; goal?: string | null; view?: View; busy?: string };
type Call = Happened & { characters?: Change[]; left?: number[] };

/** One game behind either API. `cross` rejects if the boundary is refused. */
interface Inn {
  planner: OpenPlanner<World>;
  address: string;
  cross(call?: Call): Promise<unknown>;
}

const APIS: Record<string, (site: Site) => Promise<Inn>> = {
  library: async (site) => {
    const people = new Map<number, Change>();
    const world = (): World => ({
      cast: () =>
        [...people.values()].map((one) => ({ persona: "", ...one, goal: one.goal ?? undefined }) as Character),
      view: (id) => people.get(id)?.view ?? { sees: [] },
      busy: (id) => people.get(id)?.busy,
      reach: () => undefined,
      freshness: () => undefined,
    });
    const { planner } = await play(site, { game: "inn", verbs: INN_VERBS, world });
    const cross = async ({ characters = [], left = [], ...happened }: Call = {}): Promise<unknown> => {
      for (const id of left) people.delete(id);
      for (const change of characters) people.set(change.id, { ...people.get(change.id), ...change });
      return planner.boundary(happened);
    };
    const { address } = site.closer.adopt(await openPage(planner, { port: 0 }));
    return { planner, address, cross };
  },
  serve: async (site) => {
    const { planner } = await play(site, remoteGame({ game: "inn", verbs: INN_VERBS, rules: [], freshness: {} }));
    const page = site.closer.adopt(await openPage(planner, { port: 0, routes: gameRoutes(planner, INN_VERBS) }));
    const cross = async (call: Call = {}): Promise<void> => {
      const body = JSON.stringify({ tick: planner.tick + 1, ...call });
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${page.address}/api/game/boundary`, { method: "POST", headers, body });
      if (!response.ok) throw new Error(await response.text());
    };
    return { planner, address: page.address, cross };
  },
};

const PERSONA = `${"Nell keeps the inn. ".repeat(199)}She fears the ghost.`;

describe.each(Object.keys(APIS))("a cast that changes, through %s", (api) => {
  const closer = openCloser();
  let site: Site;
  let inn: Inn;

  beforeAll(async () => {
    site = await openSite("embedded", { closer });
    inn = await (APIS[api] as (site: Site) => Promise<Inn>)(site);
    const nell = { id: 1, name: "Nell", persona: PERSONA, goal: "find the key", view: { sees: [{ id: 2 }] } };
    await inn.cross({ characters: [nell, { id: 2, name: "Wren", busy: "played by a person" }] });
  });
  afterAll(closer.close);

  async function until(done: () => unknown): Promise<void> {
    for (; !(await done()); await nap(10)) await inn.cross();
  }

  /** The prompt of Nell's first answer of this kind that is asked for from this call on. */
  async function nextPrompt(kind: string, call: Call = {}): Promise<{ prompt: string; tick: number }> {
    const from = inn.planner.tick;
    for (await inn.cross({ interrupted: [1], ...call }); ; await inn.cross()) {
      const [asked] = await inn.planner.internals.store.sql<{ prompt: string; tick: number }>(
        "SELECT prompt, tick FROM call JOIN request r ON r.id = request WHERE kind = $1 AND tick > $2 ORDER BY r.id",
        [kind, from],
      );
      if (asked) return { ...asked, prompt: asked.prompt.slice(asked.prompt.lastIndexOf("This is ")) };
      await nap(10);
    }
  }

  it("shows each plan and reply the whole persona, and the goal as it was set, changed or cleared", async () => {
    const first = await nextPrompt("plan");
    expect(first.prompt).toContain(`${PERSONA}\nGoal: find the key.`);

    const said = [{ speaker: 2, hearer: 1, words: "What now?" }];
    const characters = [{ id: 1, goal: "lock the door" }];
    expect((await nextPrompt("line", { characters, said })).prompt).toContain("Goal: lock the door.");
    expect((await nextPrompt("plan")).prompt).toContain("Goal: lock the door.");
    expect(inn.planner.status().standings[0]?.goal).toBe("lock the door");

    expect((await nextPrompt("plan", { characters: [{ id: 1, goal: null }] })).prompt).not.toContain("Goal");
    const { asking } = await momentOf(inn.planner.internals.store, { villager: "Nell", at: first.tick });
    expect(asking.topic.goal).toBe("find the key");
  });

  it.each([
    [{ goal: "x".repeat(301) }, /goal: .*at most 300/],
    [{ goal: "a\nb" }, /goal: expected one line/],
    [{ persona: `${PERSONA}!` }, /persona: .*at most 4000/],
  ])("refuses a change past a limit, and the tick stands (%#)", async (change, message) => {
    const { tick } = inn.planner;
    await expect(inn.cross({ characters: [{ id: 1, ...change }] })).rejects.toThrow(message);
    expect(inn.planner.tick).toBe(tick);
    await inn.cross({ characters: [{ id: 1, persona: PERSONA, goal: "" }] });
  });

  it("sends an act to the namesake that it was aimed at, and counts each of them apart", async () => {
    const { planner } = inn;
    const guards = [3, 4].map((id) => ({ id, name: "Guard", view: { sees: [] } }));
    const characters = [...guards, { id: 1, view: { sees: [{ id: 3 }, { id: 4 }] } }];
    site.model.script(({ choices = [] }) => ({ choose: choices.find((act) => act.includes("Guard #4")) ?? "waits" }));
    await inn.cross({ characters, interrupted: [1] });
    await until(() => planner.orders.some(({ step }) => step.args.who === 4));
    await until(() => planner.orders.some(({ character }) => character === 4));
    await inn.cross({ characters: [{ id: 4, busy: "asleep" }] });
    await until(async () => (await planner.report()).by_villager.every(({ accepted }) => accepted > 0));

    const names = ["Nell", "Guard #3", "Guard #4"];
    expect((await planner.report()).by_villager).toMatchObject(names.map((name) => ({ name, villager: name })));
    expect(planner.status().standings.map(({ name }) => name)).toEqual(["Nell", "Wren", "Guard #3", "Guard #4"]);
    const { store } = planner.internals;
    await expect(findVillager(store, "guard")).rejects.toThrow('2 characters are called "guard"');
    expect((await findVillager(store, "Guard #4")).id).toBe(4);
  });

  it("keeps memories and rows with the id through a change of name, and gives the old name to a newcomer", async () => {
    const { store } = inn.planner.internals;
    const memories = [{ character: 1, kind: "saw" as const, text: "the roof fell in", weight: 10 }];
    await inn.cross({ memories, left: [3, 4], characters: [{ id: 1, view: { sees: [] } }] });
    const before = inn.planner.tick;
    const characters = [
      { id: 1, name: "Nell (widow)", persona: "She mourns." },
      { id: 5, name: "Nell", busy: "asleep" },
    ];
    const { prompt } = await nextPrompt("plan", { characters });
    expect(prompt).toMatch(/^This is Nell \(widow\)\. She mourns\.\n.*the roof fell in/);

    expect(await findVillager(store, "nell (widow)")).toMatchObject({ id: 1, ledger_name: "Nell" });
    expect(await findVillager(store, "Nell")).toMatchObject({ id: 5, ledger_name: "Nell #5" });
    expect((await inn.planner.report()).by_villager[0]).toMatchObject({ id: 1, name: "Nell (widow)" });
    const nellAt = async (tick: number): Promise<unknown> => (await readCastAt(store.sql, tick))[0];
    expect(await nellAt(before)).toMatchObject({ name: "Nell", persona: PERSONA });
    expect(await nellAt(before + 1)).toMatchObject({ name: "Nell (widow)" });
  });

  /** Posts to the page, and keeps the world ticking until it has answered. */
  async function post(path: string, body: object, origin = inn.address): Promise<object> {
    const headers = { "content-type": "application/json", origin };
    let response: Response | undefined;
    const sent = { method: "POST", headers, body: JSON.stringify(body) };
    void fetch(`${inn.address}/api/villagers/${path}`, sent).then((got) => (response = got));
    await until(() => response);
    return { status: response?.status, ...((await response?.json()) as object) };
  }

  it("gives a visitor the reply or the reason for none, and tells the game of neither", async () => {
    const heard: unknown[] = [];
    inn.planner.events.on("spoken", (...line) => heard.push(line)).on("unanswered", (...line) => heard.push(line));
    site.model.script(usualAnswer);
    const words = { words: "Any news?" };
    expect(await post("1/talk", words)).toEqual({ status: 200, reply: "The berries are ripe.", why: null });
    expect(await post("5/talk", words)).toEqual({ status: 200, reply: null, why: "Nell is busy: asleep" });
    expect(heard).toEqual([]);
  });

  it("plants a memory from the page, and nothing that it has refused", async () => {
    const text = "Wren took the spoons";
    const refused: [string, object, number, string?][] = [
      ["1/tell", { text }, 403, "https://elsewhere.example"],
      ["1/talk", { words: text }, 403, "https://elsewhere.example"],
      ["1/tell", { text, weight: 11 }, 400],
      ["1/tell", { text, about: [99] }, 400],
      ["1/tell", { text: " " }, 400],
      ["99/tell", { text }, 400],
      ["99/talk", { words: text }, 400],
      ["1/talk", { words: "x".repeat(401) }, 400],
    ];
    for (const [path, body, status, origin] of refused)
      expect(await post(path, body, origin)).toMatchObject({ status });
    expect(await post("1/tell", { text })).toEqual({ status: 202, character: 1, text, weight: 9, about: [2] });

    await until(() => site.model.generated.at(-1)?.prompt.includes(text));
    const { planted } = (await (await fetch(`${inn.address}/api/villagers/1`)).json()) as { planted: unknown };
    expect(planted).toEqual([{ tick: expect.any(Number), text, weight: 9 }]);
  });
});
