import * as fc from "fast-check";
import { expect, it } from "vitest";
import { guard } from "../../src/game/guard.js";
import { readSnapshot, snapshotOf } from "../../src/run/state.js";
import { emptyPlanState } from "../../src/schedule/plans.js";
import type { WorldRow } from "../../src/store/tables/world.js";
import { yard } from "../support/yard.js";

/** Saves a world that held nothing odd at its start, and gives what a resume would read. */
function savedAndRead(later: unknown): unknown {
  let held: unknown = {};
  const world = guard({ ...yard.world(undefined, null), snapshot: () => held }, [], yard.verbs);
  held = later;
  return readSnapshot(snapshotOf(emptyPlanState(), world) as WorldRow).world;
}

const cycle: unknown[] = [];
cycle.push(cycle);

it.each<[string, unknown]>([
  ['a Map at "inn.guests"', new Map([[1, 2]])],
  ['a Set at "inn.guests"', new Set([1])],
  ['a Date at "inn.guests"', new Date(0)],
  ['a Float32Array at "inn.guests"', new Float32Array(2)],
  ['a Guest at "inn.guests.0"', [new (class Guest {})()]],
  ['a cycle at "inn.guests.0"', cycle],
  ['Infinity at "inn.guests"', Infinity],
  ['NaN at "inn.guests.1"', [1, Number.NaN]],
  ['undefined at "inn.guests.0"', new Array(1)],
  ['a bigint at "inn.guests"', 76561198012345677n],
  ['a function at "inn.guests"', Math.abs],
])("refuses a later snapshot with %s", (words, guests) => {
  expect(() => savedAndRead({ inn: { guests } })).toThrow(`snapshot() holds ${words}.`);
});

it("takes one object in two places, and a key that is undefined", () => {
  const home = { x: 1 };
  expect(savedAndRead({ from: home, to: home, via: undefined })).toEqual({ from: home, to: home });
});

/** JSON writes -0 as 0, and arithmetic gives -0 too often for it to be an error. */
const withoutMinusZero = (value: unknown): boolean => !/-0\b(?!\.)/.test(fc.stringify(value));

it("gives back any JSON as it was", () => {
  const json = fc.jsonValue({ stringUnit: "binary" }).filter(withoutMinusZero);
  fc.assert(fc.property(json, (value) => void expect(savedAndRead(value)).toEqual(value)));
});

it("gives back anything else as it was, or refuses it", () => {
  const odd = { withBigInt: true, withDate: true, withMap: true, withSet: true, withBoxedValues: true };
  const anything = fc.anything({ ...odd, withTypedArray: true, withSparseArray: true }).filter(withoutMinusZero);
  fc.assert(
    fc.property(anything, (value) => {
      let read: unknown;
      try {
        read = savedAndRead(value);
      } catch (error) {
        return void expect(String(error)).toContain("snapshot() holds");
      }
      expect(read).toEqual(value);
    }),
    { numRuns: 500 },
  );
});
