import { expect, it } from "vitest";
import { type Character, openPage, openPlanner } from "../../src/index.js";
import { openContext } from "../../src/jobs/context.js";
import { remoteGame } from "../../src/serve/remote-world.js";
import { gameRoutes } from "../../src/serve/routes.js";
import { readEverybody } from "../../src/store/tables/cast.js";
import { play } from "../support/playing.js";
import { openSite } from "../support/site.js";
import { yard } from "../support/yard.js";

it("keeps the last good save when a snapshot is refused", async () => {
  const site = await openSite("embedded");
  let held: unknown;
  const world: typeof yard.world = (saved) => {
    held = saved;
    return { ...yard.world(saved, null), snapshot: () => held };
  };
  const { data, log } = site;
  const planner = await openPlanner({ ...yard, world }, { data, log, worker: false });
  held = { doors: [1] };
  planner.boundary();
  await planner.save();
  held = { doors: new Set([1, 2]) };
  await expect(planner.close()).rejects.toThrow('holds a Set at "doors"');

  const resumed = await play(site, { ...yard, world }, { worker: false });
  expect([resumed.planner.tick, held]).toEqual([1, { doors: [1] }]);
});

it("knows only the cast of the history being played, and as that history knew it", async () => {
  const site = await openSite("embedded");
  const person = (id: number, name: string): Character => ({ id, name, persona: "" });
  const nell = person(1, "Nell");
  let cast = [nell, person(3, "Gorm")];
  const game = { ...yard, world: () => ({ ...yard.world(undefined, null), cast: () => cast }) };
  const { planner } = await play(site, game, { worker: false });
  const { store } = planner.internals;
  const worker = openContext(store, {} as never, () => {});
  const namesAt = async (history: number, tick: number): Promise<string[]> => {
    await worker.enter(history);
    return (await worker.castAt(tick)).map(({ name }) => name);
  };
  cast = [nell];
  planner.boundary({ tick: 100 });
  await planner.save("early");
  cast = [nell, person(4, "Xan")];
  planner.boundary({ tick: 500 });

  cast = [person(3, "Tilda")];
  await planner.newGame();
  expect(await namesAt(2, 600)).toEqual(["Tilda"]);
  cast = [nell];
  await planner.load("early");
  expect(await namesAt(3, 600)).toEqual(["Nell", "Gorm"]);
  expect(await namesAt(1, 499)).toEqual(["Nell", "Gorm"]);
  expect(await namesAt(1, 500)).toEqual(["Nell", "Gorm", "Xan"]);
  await expect(planner.tell({ character: 4, text: "hello" })).rejects.toThrow("4 has never been in the cast");
  expect(() => planner.boundary({ interrupted: [4] })).toThrow("4 has never been in the cast");
  expect((await readEverybody(store.sql)).map(({ name }) => name)).toEqual(["Nell", "Gorm", "Xan"]);
});

it("gives a served game its state back digit for digit, after a restart", async () => {
  const site = await openSite("embedded");
  const game = remoteGame({ game: "inn", verbs: yard.verbs, rules: [], freshness: {} } as never);
  const state = '{"steam_id": 76561198012345677, "z": 1.0, "far": 1e999, "state": "\\"}"}';
  const call = async (path: string, body?: string): Promise<string> => {
    const { planner } = await play(site, game, { worker: false });
    const page = await openPage(planner, { port: 0, routes: gameRoutes(planner, game.verbs) });
    const posted = { method: "POST", headers: { "content-type": "application/json" }, body };
    const text = await (await fetch(page.address + path, body ? posted : {})).text();
    await page.close();
    await planner.close();
    return text;
  };
  await call("/api/game/boundary", `{"state": ${state}, "tick": 1}`);
  await call("/api/game/boundary", '{"tick": 2}');
  expect(await call("/api/game")).toBe(
    `{"tick":2,"orders":[],"spoken":[],"unanswered":[],"characters":[],"state":${state}}`,
  );
});

it("reads the state of a game that release 0.1.0 served", () => {
  const game = remoteGame({ game: "inn", verbs: yard.verbs } as never);
  expect(game.world({ characters: [], state: { day: 1 } }, null).snapshot().stateJson).toBe('{"day":1}');
});
