import { expect, it } from "vitest";
import { watchSteered } from "../../src/run/steered.js";
import { yard } from "../support/yard.js";

it("counts one who is busy for a while, and not one whom the game has taken over or has always driven", () => {
  let busy = [3];
  const world = { ...yard.world(undefined, null), busy: (id: number) => (busy.includes(id) ? "busy" : undefined) };
  const steered = watchSteered(world, 0, undefined);
  steered.update(1);
  busy = [2, 3];
  steered.update(1000);
  expect(steered.drivenByGame()).toEqual(["Cy"]);

  const resumed = watchSteered(world, 1000, steered.drivenByGame());
  resumed.update(1001);
  steered.update(1001);
  expect([resumed.drivenByGame(), steered.drivenByGame()]).toEqual([["Cy"], ["Bo", "Cy"]]);
});
