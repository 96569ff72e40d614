import { describe, expect, it } from "vitest";
import { type Guarded, guard } from "../../src/game/guard.js";
import type { Character, Happened, View, World } from "../../src/index.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";
import { keep } from "../support/keep.js";

const ANN = { id: 1, name: "Ann", persona: "" };
const BO = { id: 2, name: "Bo", persona: "" };
const STEP = { verb: "gather", args: {} };

function guarded(own: Partial<Record<keyof World, unknown>>, roster: Character[] = [], verbs = keep.verbs): Guarded {
  const nothing = (): undefined => undefined;
  const world = { cast: () => [ANN], view: () => ({ sees: [] }), reach: nothing, freshness: nothing, ...own };
  return guard(world as World, roster, verbs);
}

describe("what a game hands over", () => {
  it.each<[string, object, RegExp]>([
    ["a missing method", { reach: undefined }, /its world has no reach\(\)/],
    ["a cast that is no list", { cast: () => undefined }, /the cast: expected array/],
    ["an id twice", { cast: () => [ANN, { ...BO, id: 1 }] }, /expected each id once/],
    ["a name that a plan cannot hold", { cast: () => [{ ...ANN, name: "Ann, Jr" }] }, /\[0\].name: expected a name/],
    ["a snapshot that JSON would empty", { snapshot: () => ({ doors: new Set() }) }, /holds a Set at "doors"/],
  ])("is refused at the start for %s", (_mistake, own, message) => {
    expect(() => guarded(own)).toThrow(message);
  });

  it.each<[object, RegExp]>([
    [{ sees: [], fact: {} }, /the view of Ann: unknown key "fact". Did you mean "facts"/],
    [{ sees: [{ id: 7 }] }, /sees: 7 has never been in the cast/],
    [{ sees: [], sets: { door: [] } }, /no verb chooses from "door". Did you mean "doors"/],
    [{ sees: [], withdrawn: ["opn"] }, /withdrawn: there is no verb "opn". Did you mean "open"/],
    [{ sees: [], reach: { opn: {} } }, /there is no verb "opn". Did you mean "open"/],
    [{ sees: [], reach: { open: { gate: [] } } }, /reach.open: there is no argument "gate". Choose from door/],
  ])("is refused for the view %j", (view, message) => {
    expect(() => guarded({ view: () => view }).view(1)).toThrow(message);
  });

  it("is refused for a yes in place of a reason", () => {
    expect(() => guarded({ reach: () => true }).reach(1, STEP)).toThrow(/reach\(\) gave true. Return a reason/);
  });

  it.each<[object, RegExp]>([
    [{ memories: [{ character: 7, kind: "saw", text: "x", weight: 1 }] }, /memories: 7 has never been/],
    [{ memories: [{ character: 1, kind: "saw", text: "a\nb", weight: 1 }] }, /memories\[0\].text: expected one line/],
    [{ memories: [{ character: 1, kind: "heard", text: "x", weight: 1 }] }, /expected saidBy/],
    [{ interrupted: [7] }, /interrupted: 7 has never been/],
    [{ endet: [] }, /Did you mean "ended"/],
  ])("takes in nothing of the boundary %j, not even who joined", (happened, message) => {
    const cast = [ANN];
    const world = guarded({ cast: () => cast });
    cast.push(BO);
    expect(() => world.admit(happened as Happened)).toThrow(message);
    expect(world.cast()).toEqual([ANN]);
  });

  it("drops a route to somebody who has gone, and refuses one to somebody who never was", () => {
    const places = { well: { x: 1, y: 1 } };
    const routesTo = (to: number): unknown => {
      const view = (): View => ({ sees: [], places, routes: [{ to, via: ["well"] }] });
      return guarded({ view }, [BO], VILLAGE_VERBS).view(1).routes;
    };
    expect(routesTo(2)).toEqual([]);
    expect(() => routesTo(7)).toThrow(/routes: 7 has never been in the cast/);
  });

  it("leaves those who have gone out of sight and earshot, and is not asked about them", () => {
    const world = guarded({ view: (): View => ({ sees: [{ id: 2 }] }), earshot: () => [1, 2], busy: () => "x" }, [BO]);
    expect([world.view(1).sees, world.earshot?.(1), world.busy?.(2)]).toEqual([[], [], undefined]);
  });
});
