import { describe, expect, it } from "vitest";
import type { Pastime, VillageConfig } from "../../src/sim/config.js";
import { openVillage } from "../../src/sim/village.js";
import { figure, HALLA, memoriesOf, onHabit, SHIPPED, staged, WAIT } from "./fixtures.js";

function only(pastime: Pastime): Partial<VillageConfig> {
  const odds = { eat: 0, trade: 0, meet: 0, square: 0, home: 0, stroll: 0, [pastime]: 1 };
  return { habit: { ...SHIPPED.habit, odds } };
}

describe("the habit", () => {
  it("is hungry from below 25% until back at 40%", () => {
    const busyAt = (mg: number, hungry: boolean): string | undefined => {
      const village = staged("H......*", [{ mg, hungry }]);
      village.tick([]);
      return village.busy(HALLA);
    };
    expect([busyAt(50_000, false), busyAt(49_999, false)]).toEqual([undefined, "feeding"]);
    expect([busyAt(79_999, true), busyAt(80_000, true)]).toEqual(["feeding", undefined]);
  });

  it("tops up below 90%, and not at it", () => {
    const meals = (mg: number): number =>
      memoriesOf(onHabit(staged("H.*.", [{ mg }], only("eat")), 150), /^ate/).length;
    expect([meals(179_000), meals(180_000)]).toEqual([1, 0]);
  });

  it("trades past 40%, and not at it", () => {
    const after = (mg: number): number => {
      const village = staged("H.H.", [{ mg }, { mg: 60_000 }], only("trade"));
      onHabit(village, 150);
      return figure(village, HALLA).grams;
    };
    expect([after(90_000), after(80_000)]).toEqual([80, 80]);
  });

  it("gleans its way out of hunger on a map with no plants", () => {
    const village = staged("H...", [{ mg: 40_000 }]);
    onHabit(village, 400);
    expect([village.busy(HALLA), figure(village, HALLA).grams > 79]).toEqual([undefined, true]);
  });

  it("keeps the village fed, spread out and worth remembering", () => {
    const village = openVillage(SHIPPED);
    const memories = memoriesOf(onHabit(village, 20_000));
    const ticksEach = (20_000 * SHIPPED.villagers) / memories.length;
    expect(ticksEach).toBeGreaterThan(60);
    expect(ticksEach).toBeLessThan(110);
    for (const sort of [/^went/, /^ate/, /^handed/, /^took/, /sight/]) {
      expect(new Set(memories.filter(({ text }) => sort.test(text)).map(({ character }) => character)).size).toBe(24);
    }
    const { bodies } = village.scene();
    expect(bodies.filter((body) => body.hungry)).toEqual([]);
    expect(new Set(bodies.map(({ x, y }) => `${x >> 3},${y >> 3}`)).size).toBeGreaterThan(8);
  });

  it("has a villager who is always on plan for under a fifth of the time", () => {
    const village = openVillage(SHIPPED);
    let feeding = 0;
    for (let tick = 0; tick < 12_000; tick++) {
      const free = village.cast().filter(({ id }) => !village.busy(id));
      village.tick(free.map(({ id }) => ({ character: id, step: WAIT, elapsed: tick % 20 })));
      if (tick >= 6000) feeding += SHIPPED.villagers - free.length;
    }
    expect(feeding).toBeGreaterThan(0);
    expect(feeding / (6000 * SHIPPED.villagers)).toBeLessThan(0.2);
  });
});
