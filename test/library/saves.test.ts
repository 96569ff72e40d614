import { expect, it } from "vitest";
import { openPage, openPlanner } from "../../src/index.js";
import { remoteGame } from "../../src/serve/remote-world.js";
import { gameRoutes } from "../../src/serve/routes.js";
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
