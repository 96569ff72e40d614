import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Step, spanOf } from "../../src/game/verbs.js";
import type { Happened, Order } from "../../src/game/world.js";
import { VillageError } from "../../src/sim/config.js";
import type { VillageState } from "../../src/sim/state.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";
import { openVillage, type Village } from "../../src/sim/village.js";
import { go, HALLA, onHabit, SHIPPED, to, WAIT } from "./fixtures.js";

const VILLAGERS = 5;
/** Small and quick to hunger, so that a short run has everything in it. */
const HECTIC = { ...SHIPPED, villagers: VILLAGERS, body: { ...SHIPPED.body, capacity: 40, burn: 0.08 } };

const who = fc.integer({ min: -1, max: VILLAGERS + 1 });
const grams = fc.oneof(
  fc.double({ min: -1, max: 12, noNaN: true }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const coordinate = fc.oneof({ arbitrary: fc.integer({ min: -1, max: 19 }), weight: 9 }, fc.maxSafeInteger());
const step: fc.Arbitrary<Step> = fc.oneof(
  fc.constant(WAIT),
  fc.tuple(coordinate, coordinate).map(([x, y]) => go(x, y)),
  fc.tuple(fc.constantFrom("watch", "say"), who).map(([verb, id]) => to(verb, id)),
  { arbitrary: fc.tuple(fc.constantFrom("hand", "take"), who, grams).map((args) => to(...args)), weight: 3 },
);
/** For each of 400 ticks, its orders: each villager has ten steps or gaps, one every 40 ticks. */
const script: fc.Arbitrary<Order[][]> = fc
  .array(fc.array(fc.option(step, { freq: 3 }), { minLength: 10, maxLength: 10 }), {
    minLength: 3,
    maxLength: VILLAGERS,
  })
  .map((plans) =>
    Array.from({ length: 400 }, (_, tick) =>
      plans.flatMap((plan, index) => {
        const [due, elapsed] = [plan[Math.floor(tick / 40)], tick % 40];
        return due && elapsed < spanOf(VILLAGE_VERBS, [due]) ? [{ character: index + 1, step: due, elapsed }] : [];
      }),
    ),
  );

function stores(village: Village): number[] {
  const { soil, plants, bodies } = village.snapshot() as VillageState;
  return [soil, ...plants, ...bodies.map((body) => body.mg)];
}

function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

/** As a database gives JSON back: with its keys in another order. */
function stored<T>(json: T): T {
  return JSON.parse(JSON.stringify(json), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );
}

describe("the village", () => {
  it("conserves every milligram and keeps everybody on land, whatever is ordered", () => {
    const conserved = fc.property(fc.nat(), script, (seed, ticks) => {
      const village = openVillage({ ...HECTIC, seed });
      const [total, { rows }] = [sum(stores(village)), village.terrain()];
      const sound = (): boolean =>
        sum(stores(village)) === total &&
        stores(village).every((mg) => Number.isInteger(mg) && mg >= 0) &&
        village
          .scene()
          .bodies.every((b) => b.fullness <= 1 && /[.*H]/.test(rows[Math.round(b.y)]?.[Math.round(b.x)] ?? ""));
      return ticks.every((orders) => village.tick(orders) && sound());
    });
    fc.assert(conserved, { numRuns: 20 });
  });

  it("has the same future when resumed at any tick as when it runs on", () => {
    const resumes = fc.property(fc.nat(), script, fc.nat(399), (seed, ticks, at) => {
      const config = { ...HECTIC, seed };
      const village = openVillage(config);
      for (const orders of ticks.slice(0, at)) village.tick(orders);
      const resumed = openVillage(stored(config), stored(village.snapshot()));
      expect([resumed.scene(), resumed.view(HALLA)]).toEqual([village.scene(), village.view(HALLA)]);

      const future = (of: Village): Happened[] => [...ticks.slice(at).map(of.tick), ...onHabit(of, 200)];
      expect(future(resumed)).toEqual(future(village));
      expect(resumed.snapshot()).toEqual(village.snapshot());
    });
    fc.assert(resumes, { numRuns: 40 });
  });

  it("comes to one state from one seed, and to another from another", () => {
    const after = (seed: number): unknown => {
      const village = openVillage({ ...SHIPPED, seed });
      onHabit(village, 500);
      return village.snapshot();
    };
    expect(after(7)).toEqual(after(7));
    expect(after(7)).not.toEqual(after(8));
  });

  it("is not changed by being looked at", () => {
    const [watched, alone] = [openVillage(HECTIC), openVillage(HECTIC)];
    for (let tick = 0; tick < 300; tick++) {
      watched.freshness(HALLA, to("hand", 2, 5), watched.view(HALLA));
      watched.reach(HALLA, go(5, 5));
      watched.earshot(HALLA);
      watched.busy(HALLA);
      watched.scene();
      expect(watched.tick([])).toEqual(alone.tick([]));
    }
    expect(watched.snapshot()).toEqual(alone.snapshot());
  });

  it("shares nothing with a snapshot that it gave or was given", () => {
    const village = openVillage(SHIPPED);
    const snapshot = village.snapshot();
    const text = JSON.stringify(snapshot);
    onHabit(village, 50);
    onHabit(openVillage(SHIPPED, snapshot), 50);
    expect(JSON.stringify(snapshot)).toBe(text);
  });

  it("refuses a snapshot of another village", () => {
    expect(() => openVillage(SHIPPED, openVillage(HECTIC).snapshot())).toThrow(VillageError);
    expect(() => openVillage(SHIPPED, null)).toThrow(VillageError);
  });

  it("adds seeded villagers after the cast, each with a name, a persona and a home of its own", () => {
    const village = openVillage({ ...SHIPPED, villagers: 1000 });
    const cast = village.cast();
    expect(cast.slice(0, 3).map(({ id, name }) => `${id} ${name}`)).toEqual(["1 Halla", "2 Ander", "3 Mose"]);
    expect(new Set(cast.map(({ name }) => name.toLowerCase())).size).toBe(1000);
    expect(cast.filter(({ name, persona }) => !new RegExp(`^${name}[^.]+\\. [^.]+\\.$`).test(persona))).toEqual([]);
    expect(village.terrain().rows.join("").split("H")).toHaveLength(1001);
    expect(openVillage({ ...SHIPPED, villagers: 30 }).cast()).toEqual(cast.slice(0, 30));
  });
});
