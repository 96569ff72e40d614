import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { GameFile } from "../../src/game/schemas.js";
import { type OpenPlanner, openPage, openPlanner, type Page } from "../../src/index.js";
import type { Reply } from "../../src/serve/messages.js";
import { type RemoteWorld, remoteGame } from "../../src/serve/remote-world.js";
import { gameRoutes } from "../../src/serve/routes.js";
import { emptyStoreIn, folderWith } from "../support/shell.js";
import { type StandIn, startStandIn } from "../support/stand-in.js";

const GAME: GameFile = {
  game: "inn",
  verbs: [
    { name: "wait", args: {}, span: 5, does: "waits" },
    { name: "greet", args: { who: { type: "body" } }, span: 100, does: "greets", speaks: true },
  ],
  rules: [],
  freshness: {},
};
const config = folderWith({ "thought.json": { planning: { unsaved_ticks: 20, staleness: 100_000 } } });

type Answer = Reply & { status: number; error?: string };

let standIn: StandIn;
let data: string;
let planner: OpenPlanner<RemoteWorld>;
let page: Page;

async function open(): Promise<void> {
  const log = { info: (): void => {}, warn: (): void => {} };
  planner = await openPlanner(remoteGame(GAME), { data, config, log, env: { OLLAMA_HOST: standIn.url } });
  page = await openPage(planner, { port: 0, routes: gameRoutes(planner, GAME.verbs) });
}

async function close(): Promise<void> {
  await page.close();
  await planner.close();
}

const get = async (path: string): Promise<object> => (await fetch(page.address + path)).json() as object;

async function post(call: object = {}, type = "application/json"): Promise<Answer> {
  const body = JSON.stringify({ tick: planner.tick + 1, ...call });
  const headers = { "content-type": type };
  const response = await fetch(`${page.address}/api/game/boundary`, { method: "POST", headers, body });
  return { status: response.status, ...((await response.json()) as Reply) };
}

async function until(done: (answer: Answer) => unknown): Promise<Answer> {
  for (; ; await sleep(10)) {
    const answer = await post();
    if (answer.status === 200 && done(answer)) return answer;
  }
}

beforeAll(async () => {
  standIn = await startStandIn({
    answer: ({ choices }) => (choices ? { choose: "greets You" } : '{"says":"Come in."}'),
  });
  data = emptyStoreIn();
  await open();
});

afterAll(async () => {
  await close();
  await standIn.close();
});

describe("a game over HTTP", () => {
  it("starts with nobody and nothing, and is described with the other routes", async () => {
    expect(await get("/api/game")).toEqual({
      tick: 0,
      orders: [],
      spoken: [],
      unanswered: [],
      characters: [],
      state: null,
    });
    expect(await get("/openapi.json")).toHaveProperty(["paths", "/api/game/boundary", "post", "requestBody"]);
    expect(await post()).toMatchObject({ status: 200, tick: 1 });
    expect(await planner.report()).toMatchObject({ tick: 1, accepted: 0 });
  });

  it("tells of its characters once, and gets orders and spoken lines", async () => {
    const nell = { id: 1, name: "Nell", view: { sees: [{ id: 2 }] } };
    await post({ characters: [nell, { id: 2, name: "You", busy: "playing" }], state: { day: 1 } });
    const { orders } = await until((answer) => answer.orders.length > 0);
    expect(orders).toEqual([{ character: 1, step: { verb: "greet", args: { who: 2 } }, elapsed: 0 }]);
    const heard = await until(({ spoken }) => spoken.length > 0);
    expect(heard.spoken).toEqual([{ speaker: 1, hearer: 2, words: "Come in." }]);
    expect(await post({ tick: heard.tick })).toEqual(heard);
    expect((await post()).spoken).toEqual([]);
  });

  it("passes on a player's words, and gets the reply or the reason why there is none", async () => {
    standIn.script(({ prompt, choices }) =>
      choices ? { choose: "greets You" } : JSON.stringify({ says: prompt.includes('"A room?"') ? "Yes." : "Come in." }),
    );
    const toPlayer = { speaker: 1, hearer: 2, words: "Boo." };
    const { unanswered } = await post({ said: [{ speaker: 2, hearer: 1, words: "A room?\n" }, toPlayer] });
    expect(unanswered).toEqual([{ ...toPlayer, why: "You is busy: playing" }]);
    const { spoken } = await until((answer) => answer.spoken.some(({ words }) => words === "Yes."));
    expect(spoken).toContainEqual({ speaker: 1, hearer: 2, words: "Yes." });
  });

  it("skips ticks, and is told how far its steps have run on", async () => {
    const { tick, orders } = await until((answer) => answer.orders.some(({ elapsed }) => elapsed < 50));
    const elapsed = orders[0].elapsed + 10;
    expect(await post({ tick: tick + 10 })).toMatchObject({ tick: tick + 10, orders: [{ elapsed }] });
    await planner.save();
  });

  it.each([null, ""])("has a step refused while it calls the character stale, until it sends %j", async (cleared) => {
    const reasons: unknown[] = [];
    planner.events.on("row", ({ reason }) => reasons.push(reason));
    await post({ characters: [{ id: 1, stale: "the inn is on fire" }], interrupted: [1] });
    await until(() => reasons.includes("step 1: the inn is on fire"));
    await post({ characters: [{ id: 1, stale: cleared, busy: cleared }] });
    await until(({ orders }) => orders.length > 0);
  });

  it.each<[string, object, number, RegExp]>([
    ["a misspelt key", { memorys: [] }, 400, /Did you mean "memories"/],
    ["a newcomer with no name", { characters: [{ id: 3 }] }, 400, /3 is not in the cast, so it needs a name/],
    ["a numbered name", { characters: [{ id: 1, name: "Nan #2" }] }, 400, /name: expected a name of letters/],
    ["a stranger in sight", { characters: [{ id: 1, view: { sees: [{ id: 9 }] } }] }, 400, /sees: 9 is not in/],
    [
      "a route with no walk",
      { characters: [{ id: 1, view: { sees: [], routes: [{ to: 2, via: [{ x: 1, y: 1 }] }] } }] },
      400,
      /no verb can walk it/,
    ],
    ["a stranger leaving", { left: [2, 9] }, 400, /left: 9 is not in the cast/],
    ["a stranger interrupted", { left: [2], interrupted: [9] }, 400, /9 has never been in the cast/],
    ["a state too deep", { state: JSON.parse("[".repeat(99) + "]".repeat(99)) }, 400, /at most 64 levels/],
    ["a call too large", { state: "x".repeat(4 * 2 ** 20) }, 413, /too large/],
    ["too many words", { said: [{ speaker: 2, hearer: 1, words: "a".repeat(401) }] }, 400, /words: .*400/],
    ["too many lines", { said: Array(21).fill({ speaker: 2, hearer: 1, words: "Hi." }) }, 400, /said: .*at most 20/],
    ["too long a reason", { characters: [{ id: 1, busy: "a".repeat(201) }] }, 400, /busy: .*at most 200/],
    ["no words", { said: [{ speaker: 2, hearer: 1, words: " \n" }] }, 400, /words/],
    ["words to a stranger", { said: [{ speaker: 2, hearer: 9, words: "Hi." }] }, 400, /said: 9 has never been/],
    ["too long a skip", { left: [2], tick: 1_000_000 }, 400, /tick: expected one from \d+ to 10\d{3}\./],
    ["a tick out of turn", { tick: 1 }, 409, /the next boundary is \d+, and this call is for 1/],
  ])("is refused %s, and nothing changes", async (_mistake, call, status, message) => {
    const before = await get("/api/game");
    expect(await post({ state: "lost", ...call })).toMatchObject({ status, error: expect.stringMatching(message) });
    expect(await get("/api/game")).toEqual(before);
  });

  it.each(["text/plain", "application/x-www-form-urlencoded"])("is told which type to send for %s", async (type) =>
    expect(await post({}, type)).toEqual({ status: 415, error: expect.stringContaining("application/json") }),
  );

  it("gets its state back after a restart, and may repeat its last call even then", async () => {
    const memories = [{ character: 1, kind: "saw", text: "a rat", weight: 2 }];
    const call = { tick: planner.tick + 1, memories, state: { day: 2, note: "\0 \ud800" } };
    const first = await post(call);
    const before = await get("/api/game");
    await close();
    await open();
    expect(await post({ tick: call.tick + 5 })).toMatchObject({ status: 409 });
    expect(await get("/api/game")).toEqual({ ...before, spoken: [], state: call.state });
    expect(await post(call)).toEqual({ ...first, spoken: [] });
    expect(await post({ ...call, state: 3 })).toMatchObject({ status: 409 });
    await planner.save();
    expect(await planner.internals.store.sql("SELECT FROM memory WHERE text = 'a rat'")).toHaveLength(1);
  });

  it("saves to a slot, starts a new game, and loads the slot's tick and state, however large", async () => {
    const send = async (method: string, path: string, headers = {}): Promise<[number, unknown]> => {
      const response = await fetch(`${page.address}/api/game/${path}`, { method, headers });
      return [response.status, await response.json()];
    };
    const name = "../día 1?";
    const slot = `saves/${encodeURIComponent(name)}`;
    const state = Array.from({ length: 60_000 }, (_, at) => at);
    await post({ state: [-1, ...state] });
    await planner.save();
    const { tick } = await post({ state });
    const saved = { ...(await get("/api/game")), spoken: [], unanswered: [] };
    expect(await send("POST", slot, { "content-type": "application/json" })).toMatchObject([200, { name, tick }]);
    await close();
    await open();
    expect(await get("/api/game")).toEqual(saved);

    const blank = { tick: 0, orders: [], spoken: [], unanswered: [], characters: [], state: null };
    expect(await send("POST", "new")).toEqual([200, blank]);
    expect(await planner.internals.store.sql("SELECT FROM state_part")).toEqual([]);
    expect(await post()).toMatchObject({ status: 200, tick: 1 });
    expect(await send("POST", `${slot}/load`)).toEqual([200, saved]);
    // A boundary from before the load is not taken for skipped ticks.
    expect(await post({ tick: tick + 50 })).toMatchObject({ status: 409, tick });
    expect(await get("/api/game")).toEqual(saved);
    expect(await post({ state: 0 })).toMatchObject({ status: 200, tick: tick + 1 });

    expect(await send("POST", `saves/${"x".repeat(500)}`)).toMatchObject([
      400,
      { error: "the slot: name: expected string to have at most 100 characters" },
    ]);
    expect(await send("POST", "saves/a%00")).toMatchObject([
      400,
      { error: expect.stringMatching(/no control characters/) },
    ]);
    expect(await send("GET", "saves")).toMatchObject([200, [{ name, tick, history: 1 }]]);
    expect(await send("DELETE", slot)).toEqual([200, { name }]);
    expect(await send("POST", `${slot}/load`)).toEqual([404, { error: `there is no slot "${name}".` }]);
    expect(await get("/openapi.json")).toHaveProperty(["paths", "/api/game/saves/{name}/load", "post"]);
  });

  it("is answered while the model hangs", async () => {
    standIn.script(() => ({ fault: "hang" }));
    const calls = standIn.generated.length;
    await post({ interrupted: [1] });
    await until(() => standIn.generated.length > calls);
    expect(await post()).toMatchObject({ status: 200 });
  });

  it("is told in the reply to a load that a player's wait is over", async () => {
    const said = [{ speaker: 2, hearer: 1, words: "Hello?" }];
    await planner.save("quiet");
    await post({ said });
    const loaded = await fetch(`${page.address}/api/game/saves/quiet/load`, { method: "POST" });
    expect(await loaded.json()).toMatchObject({ unanswered: [{ ...said[0], why: "a saved game was loaded" }] });
    expect(await post()).toMatchObject({ status: 200, unanswered: [] });
  });

  it("is told to hold its tick while the store is behind, and then goes on", async () => {
    let release = (): void => {};
    const stalled = new Promise<void>((resolve) => (release = resolve));
    const holding = planner.internals.store.transaction(() => stalled);
    while ((await post()).status === 200);
    const { tick } = planner;
    expect(await post()).toMatchObject({ status: 503, tick });
    release();
    await holding;
    expect(await until(() => true)).toMatchObject({ tick: tick + 1 });
  });

  it("lets a character leave whom another's view still shows", async () => {
    expect(await post({ left: [2], interrupted: [1] })).toMatchObject({ status: 200, orders: [] });
    expect(await get("/api/game")).toMatchObject({ characters: [{ name: "Nell" }] });
  });
});
