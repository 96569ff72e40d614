import { describe, expect, it } from "vitest";
import type { Step, VerbTable } from "../../src/game/verbs.js";
import type { Happened } from "../../src/game/world.js";
import { arrivalsIn, sequenceOf } from "../../src/run/conduct.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";
import { yard } from "../support/yard.js";

const VERBS: VerbTable = [
  ...VILLAGE_VERBS,
  { name: "enter", args: { room: { type: "choice", of: "rooms" } }, span: 40, does: "enters", moves: true },
  { name: "eat", args: { dish: { type: "choice", of: "dishes" } }, span: 10, does: "eats" },
];
const view = { sees: [], places: { pond: { x: 9, y: 9 } } };
const go = (x: number): Step => ({ verb: "go", args: { where: { x, y: 9 } } });
const enter = { verb: "enter", args: { room: "hall" } };
const wait = { verb: "wait", args: {} };

it.each([
  [[go(9), go(9), { verb: "hand", args: { who: 2, grams: 5 } }], "go pond, hand"],
  [[go(3), wait, wait], "go, wait, wait"],
  [[enter, { verb: "eat", args: { dish: "stew" } }], "enter hall, eat"],
])("a plan's sequence has its verbs and named places: %j", (steps, sequence) => {
  expect(sequenceOf(steps, VERBS, view)).toBe(sequence);
});

describe("a walk by somebody who is now at 9,9", () => {
  const ended = (how: "done" | "failed"): Happened => ({ ended: [{ character: 1, how }] });

  it.each<[string, Step[], number, Happened, boolean[]]>([
    ["arrives on its goal", [go(9)], 40, {}, [true]],
    ["arrives next to its goal", [go(10), wait], 40, {}, [true]],
    ["falls short two cells off", [go(11)], 40, {}, [false]],
    ["falls short though the game says that it is done", [go(20)], 5, ended("done"), [false]],
    ["is not finished a tick before its span is", [go(9)], 39, {}, []],
    ["is not finished while another step has the same goal", [go(20), go(20)], 40, {}, []],
    ["is finished if the next step has another goal", [go(20), go(9)], 40, {}, [false]],
    ["is finished if it fails on the way", [go(20), go(20)], 5, ended("failed"), [false]],
    ["is not counted if it is interrupted", [go(9)], 40, { interrupted: [1] }, []],
    ["arrives in a room when the game says so", [enter], 5, ended("done"), [true]],
    ["is not counted if nothing says where it ended", [enter], 40, {}, []],
    ["is not made by another verb", [wait], 20, ended("done"), []],
  ])("%s", (_, steps, ticks, happened, arrivals) => {
    const world = { ...yard.world(undefined, null), view: () => ({ ...view, at: { x: 9, y: 9 } }) };
    const plan = { request: 1, self: 1, view, grounding: [], askedAt: 0, steps, index: 0, since: 100 };
    expect(arrivalsIn({ tick: 99 + ticks, memories: 0, active: [plan] }, world, happened, VERBS)).toEqual(arrivals);
  });
});
